import { useVirtualizer } from "@tanstack/react-virtual";
import type { RunDetail } from "@toolglass/core/api/runs";
import { Braces, Circle, Sparkles, TriangleAlert, Wrench } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { formatMs } from "../../lib/format.ts";
import { spanTree } from "./span-tree.ts";

const ROW = 28;
const MAX_INDENT = 8;
const KINDS = {
  model: { Icon: Sparkles, fill: "bg-series-0" },
  tool: { Icon: Wrench, fill: "bg-series-1" },
  decision: { Icon: Braces, fill: "bg-series-2" },
  other: { Icon: Circle, fill: "bg-fill-calm" },
};

interface WaterfallProps {
  run: RunDetail;
  /** Spans with a failed call or attempt, which often have no error of their own. */
  failing: ReadonlySet<string | null>;
  selected: string | null | undefined;
  onSelect(spanId: string): unknown;
}

export function Waterfall({ run, failing, selected, onSelect }: WaterfallProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, start, length } = useMemo(() => {
    const start = run.spans.reduce((least, span) => Math.min(least, span.start), Number.POSITIVE_INFINITY);
    return {
      rows: spanTree(run.spans),
      start,
      length: run.spans.reduce((most, span) => Math.max(most, span.end - start), 1),
    };
  }, [run.spans]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW,
    overscan: 12,
  });
  const position = rows.findIndex(({ span }) => span.id === selected);
  useEffect(() => {
    if (position >= 0) list.scrollToIndex(position);
  }, [list, position]);

  return (
    <div ref={scroller} className="max-h-[46dvh] overflow-y-auto">
      <div className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start: top }) => {
          const row = rows[index];
          if (!row) return null;
          const { span, depth } = row;
          const failed = span.error !== null || failing.has(span.id);
          const { Icon, fill } = KINDS[span.kind];
          const percent = (ms: number) => `${(100 * ms) / length}%`;
          return (
            <button
              key={index}
              type="button"
              title={span.error ? `${span.name}: ${span.error}` : span.name}
              aria-current={index === position}
              onClick={() => onSelect(span.id)}
              className="absolute grid w-full grid-cols-[minmax(0,3fr)_minmax(0,2fr)_3.5rem] items-center gap-2 px-4 text-left text-xs hover:bg-sunken aria-[current=true]:bg-accent-wash"
              style={{ top, height: ROW }}
            >
              <span
                className={`flex items-center gap-1.5 ${failed ? "text-bad" : ""}`}
                style={{ paddingLeft: Math.min(depth, MAX_INDENT) * 12 }}
              >
                {failed ? <TriangleAlert aria-label="Failed" /> : <Icon className="text-muted" />}
                <span className="truncate">{span.name}</span>
              </span>
              <span className="relative h-2">
                <span
                  className={`absolute h-full min-w-0.5 rounded-xs ${failed ? "bg-fill-bad" : fill}`}
                  style={{ left: percent(span.start - start), width: percent(span.end - span.start) }}
                />
              </span>
              <span className="text-right text-muted">
                {formatMs(run.durationMs === null && !run.inProgress ? null : span.end - span.start)}
              </span>
            </button>
          );
        })}
      </div>
    </div>
  );
}
