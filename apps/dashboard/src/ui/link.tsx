import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import type { RunsTarget } from "../lib/url.ts";
import { useView } from "../lib/view.tsx";

/** Build `href` with `useView().href`, so that the range and filters come along. */
export function Link(props: ComponentProps<typeof NextLink>) {
  return <NextLink prefetch={false} className="link-quiet" {...props} />;
}

export function RunsLink({ to, children, title }: { to: RunsTarget | undefined; children: ReactNode; title?: string }) {
  const { runsHref } = useView();
  if (!to) return <span title={title}>{children}</span>;
  return (
    <Link href={runsHref(to)} title={title}>
      {children}
    </Link>
  );
}
