import type { ReactNode } from "react";
import { useView } from "../../lib/view.tsx";
import { TermBadge } from "../../ui/badge.tsx";
import { Link } from "../../ui/link.tsx";
import { LongText } from "../../ui/text.tsx";
import type { Finding } from "./steps.ts";

/** One link in the chain from proposal to retry. */
export function Stage({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="grid grid-cols-1 gap-x-3 gap-y-0.5 sm:grid-cols-[5.5rem_minmax(0,1fr)]">
      <dt className="text-muted text-xs leading-5">{label}</dt>
      <dd className="grid grid-cols-1 gap-1.5">{children}</dd>
    </div>
  );
}

export function ErrorText({ text }: { text: string }) {
  return (
    <p className="rounded-md bg-bad-wash px-3 py-1.5 font-mono text-bad text-xs">
      <LongText text={text} />
    </p>
  );
}

export function FindingsStage({ findings }: { findings: Finding[] }) {
  const { href } = useView();
  if (findings.length === 0) return null;
  const byProblem = new Map(findings.map((finding) => [finding.problem, finding]));
  return (
    <Stage label="Findings">
      {[...byProblem.values()].map(({ kind, message, problem }) => (
        <p key={problem} className="wrap-anywhere">
          <TermBadge term={kind} /> <LongText text={message} limit={200} />{" "}
          <Link className="link whitespace-nowrap text-xs" href={href("/problem", { id: problem })}>
            See the problem
          </Link>
        </p>
      ))}
    </Stage>
  );
}
