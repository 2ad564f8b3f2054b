import { diffLines } from "diff";
import { useMemo } from "react";
import { jsonLines, lineText, parseExact } from "../lib/json-lines.ts";
import { LongText } from "./text.tsx";

const CONTEXT = 3;
/** Diffing takes time in proportion to the size times the number of edits. */
const MAX_EDITS = 1000;
const ROWS = { "+": "bg-good-wash text-good", "−": "bg-bad-wash text-bad", " ": "text-soft", "⋯": "text-muted" };

/** JSON is compared with sorted keys, one member a line. */
function normalize(text: string): string {
  const value = parseExact(text, { sortKeys: true });
  return `${value === undefined ? text : jsonLines(value).map(lineText).join("\n")}\n`;
}

function diffRows(before: string, after: string) {
  const changes = diffLines(normalize(before), normalize(after), { maxEditLength: MAX_EDITS });
  return changes
    ?.flatMap(({ added, removed, value }): { sign: keyof typeof ROWS; text: string }[] => {
      const sign = added ? "+" : removed ? "−" : " ";
      const rows = value
        .slice(0, -1)
        .split("\n")
        .map((text) => ({ sign, text }) as const);
      const hidden = rows.length - 2 * CONTEXT;
      if (sign !== " " || hidden < 2) return rows;
      return [...rows.slice(0, CONTEXT), { sign: "⋯", text: `${hidden} unchanged lines` }, ...rows.slice(-CONTEXT)];
    })
    .map((row, id) => ({ ...row, id }));
}

/** The lines that differ between two texts or JSON documents. */
export function Diff({ before, after }: { before: string; after: string }) {
  const rows = useMemo(() => diffRows(before, after), [before, after]);
  if (!rows) return <p className="text-muted text-xs">Too different to compare line by line.</p>;
  if (rows.every(({ sign }) => sign === " " || sign === "⋯")) return <p className="text-muted text-xs">No change.</p>;
  return (
    <div className="overflow-hidden rounded-md border bg-sunken py-1.5 font-mono text-xs">
      {rows.map(({ id, sign, text }) => (
        <div key={id} className={`flex pr-3 ${ROWS[sign]}`}>
          <span className="w-6 shrink-0 select-none text-center">{sign}</span>
          <LongText text={text} limit={400} />
        </div>
      ))}
    </div>
  );
}
