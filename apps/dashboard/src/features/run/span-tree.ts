import type { RunDetail } from "@toolglass/core/api/runs";
import { groupBy } from "@toolglass/core/group-by";

export type Span = RunDetail["spans"][number];

/** Spans depth first, siblings by start. A span with a missing parent, or in a cycle of parents, starts a tree. */
export function spanTree(spans: readonly Span[]): { span: Span; depth: number }[] {
  const byStart = spans.toSorted((a, b) => a.start - b.start);
  const ids = new Set(spans.map((span) => span.id));
  const children = groupBy(byStart, (span) => span.parentId);
  const roots = byStart.filter((span) => !ids.has(span.parentId));
  const depths = new Map<Span, number>();
  // A stack of our own, since a chain of spans can be deeper than the call stack.
  const waiting = [...roots, ...byStart].reverse().map((span) => ({ span, depth: 0 }));
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    if (depths.has(next.span)) continue;
    depths.set(next.span, next.depth);
    for (const span of children.get(next.span.id)?.toReversed() ?? []) waiting.push({ span, depth: next.depth + 1 });
  }
  return [...depths].map(([span, depth]) => ({ span, depth }));
}
