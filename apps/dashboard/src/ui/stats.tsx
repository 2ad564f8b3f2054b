import type { ReactNode } from "react";

/** Headline numbers in one strip. */
export function Stats({ children }: { children: ReactNode }) {
  return (
    <div className="overflow-hidden rounded-lg border">
      <dl className="-mr-px -mb-px flex flex-wrap">{children}</dl>
    </div>
  );
}

interface StatProps {
  label: string;
  children: ReactNode;
  /** Beside the number, such as its change. */
  aside?: ReactNode;
  /** Under the number, such as a rate's base. */
  note?: ReactNode;
}

export function Stat({ label, children, aside, note }: StatProps) {
  return (
    <div className="min-h-23 min-w-0 flex-1 basis-40 border-r border-b px-4 py-3">
      <dt className="truncate text-muted text-xs">{label}</dt>
      <dd className="mt-0.5 flex flex-wrap items-baseline gap-x-2">
        <span className="font-semibold text-xl tracking-tight">{children}</span>
        <span className="text-xs">{aside}</span>
      </dd>
      <dd className="mt-0.5 text-muted text-xs">{note}</dd>
    </div>
  );
}

/** Labelled facts in a line that wraps. Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="flex flex-wrap gap-x-6 gap-y-2">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <div key={label} className="min-w-0 max-w-full">
            <dt className="text-muted text-xs">{label}</dt>
            <dd className="truncate">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
