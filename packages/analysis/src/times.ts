import { DAY, MINUTE } from "@toolglass/core/durations";
import type { SpanFact } from "@toolglass/core/facts";

/** JavaScript senders cut start times to whole milliseconds. */
export const CLOCK_SLACK_MS = 1;

export const startsAfter = (later: SpanFact, earlier: SpanFact): boolean => later.start >= earlier.end - CLOCK_SLACK_MS;

export const liesWithin = (inner: SpanFact, outer: SpanFact): boolean =>
  inner.start >= outer.start - CLOCK_SLACK_MS && inner.end <= outer.end + CLOCK_SLACK_MS;

/** An earlier time is unset, or in the wrong unit. */
const EARLIEST = Date.UTC(2001, 0);
/** No span lies further than this from the middle of its run. A pause for a person may take weeks. */
const FURTHEST = 30 * DAY;
/** How far a span may seem to start before its root, on another machine's clock. */
const DRIFT = 5 * MINUTE;

const isRoot = (span: SpanFact) => span.parentId === "";

/** When the run took place: the middle one of its starts, and of two middle ones the one nearer to its root. */
function middleOf(spans: readonly SpanFact[], root: SpanFact | undefined): number | undefined {
  const starts = spans.map(({ start }) => start).filter((start) => start >= EARLIEST);
  starts.sort((a, b) => a - b);
  const [low, high] = [starts[(starts.length - 1) >> 1], starts[starts.length >> 1]];
  return root && high !== undefined && root.start >= high ? high : low;
}

function isPlain(spans: readonly SpanFact[], root: SpanFact | undefined): boolean {
  let first = Number.POSITIVE_INFINITY;
  let last = 0;
  for (const { start, end } of spans) {
    first = Math.min(first, start);
    last = Math.max(last, start, end);
  }
  return first >= EARLIEST && last - first <= FURTHEST && (!root || root.start - first <= DRIFT);
}

const at = (span: SpanFact, time: number): SpanFact => ({ ...span, start: time, end: time, untimed: true });

/**
 * The spans, with those whose clock cannot be right moved to where their parent or the run began. They keep their order
 * and have no duration. Each lands in a millisecond in which some span of the run really starts or ends.
 */
export function withSoundTimes(sent: readonly SpanFact[]): readonly SpanFact[] {
  const roots = sent.filter(isRoot);
  if (isPlain(sent, roots.length === 1 ? roots[0] : undefined)) return sent;

  const spans = sent.map((span) => {
    if (span.start < EARLIEST) return span.end >= EARLIEST ? at(span, span.end) : span;
    return span.end - span.start > FURTHEST ? at(span, span.start) : span;
  });
  // A root that had no start was put at its end, which says nothing of the spans before it.
  const root = roots.length === 1 ? spans.find(isRoot) : undefined;
  const middle = middleOf(spans, root);
  if (middle === undefined) return spans;
  const isRootLate = root !== undefined && (root.untimed || root.start - middle > DRIFT);
  const isRootSound = root !== undefined && !isRootLate && middle - root.start <= FURTHEST;
  const earliest = isRootSound ? root.start - DRIFT : middle - FURTHEST;
  const isSound = (span: SpanFact) =>
    span.start >= earliest && span.start <= middle + FURTHEST && !(span === root && isRootLate);

  const sound = spans.filter(isSound);
  if (sound.length === 0) return spans;
  const began = sound.reduce((first, { start }) => Math.min(first, start), Number.POSITIVE_INFINITY);
  const starts = new Map(sound.map(({ traceId, id, start }) => [traceId + id, start]));
  const lost = spans.filter((span) => !isSound(span)).sort((a, b) => a.start - b.start || (a.id < b.id ? -1 : 1));
  const moved = lost.map((span, index) => {
    const near = starts.get(span.traceId + span.parentId) ?? began;
    return at(span, span === root ? began : near + ((Math.floor(near) + 1 - near) * index) / lost.length);
  });
  return [...sound, ...moved];
}
