import type { ComparedGroup, ComparedMeasure } from "@toolglass/core/api/releases";
import {
  changeIntervalText,
  changeText,
  figureText,
  groupName,
  spanText,
  VERDICT_LABELS,
} from "@toolglass/core/release-wording";
import { formatCount, plural } from "../../lib/format.ts";
import { Badge } from "../../ui/badge.tsx";
import { RunsLink } from "../../ui/link.tsx";
import { NotVisible } from "../../ui/numbers.tsx";
import { Panel } from "../../ui/panel.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { type Compared, TONES } from "./links.ts";

const STATUSES: Record<string, string[]> = { failed: ["failed"], troubled: ["failed", "degraded"] };
const INKS = {
  worse: "font-medium text-bad",
  better: "font-medium text-good",
  same: "text-soft",
  too_few: "text-muted",
};

function sideColumn(
  { service, runName, isExactName }: ComparedGroup,
  compared: Compared,
  side: "before" | "after",
): Column<ComparedMeasure> {
  const runs = { ...compared[side].runs, service, ...(isExactName && { runName }) };
  return {
    header: side === "before" ? "Before" : "After",
    hint: `${compared[side].name}, with its 95% interval`,
    numeric: true,
    value: (measure) => measure[side]?.value,
    cell({ name, unit, [side]: figure }) {
      if (!figure) return name.startsWith("score:") ? <span className="text-muted">none</span> : <NotVisible />;
      const format = (value: number) => figureText(unit, value);
      return (
        <>
          <span className="pl-4 text-muted text-xs max-xl:hidden">{spanText(figure, format)}</span>
          <span className="inline-block xl:min-w-20">
            <RunsLink to={{ ...runs, status: STATUSES[name] }}>{format(figure.value)}</RunsLink>
          </span>
        </>
      );
    },
  };
}

export function GroupPanel({ group, compared }: { group: ComparedGroup; compared: Compared }) {
  const { service, runs, verdict, measures } = group;
  const columns: Column<ComparedMeasure>[] = [
    { header: "Measure", grow: true, value: ({ label }) => label },
    sideColumn(group, compared, "before"),
    sideColumn(group, compared, "after"),
    {
      header: "Change",
      numeric: true,
      value: ({ change }) => change?.value,
      cell: (measure) => <span className={INKS[measure.verdict]}>{changeText(measure)}</span>,
    },
    {
      header: "95% interval",
      from: "md",
      numeric: true,
      value: changeIntervalText,
      cell: (measure) => <span className="text-muted text-xs">{changeIntervalText(measure)}</span>,
    },
    {
      header: "Verdict",
      from: "sm",
      value: (measure) => measure.verdict,
      cell: ({ verdict }) => verdict !== "same" && <Badge tone={TONES[verdict]}>{VERDICT_LABELS[verdict]}</Badge>,
    },
  ];
  return (
    <Panel
      title={groupName(group)}
      hint={`${service}: ${formatCount(runs.before)} before, and ${plural(runs.after, "run")} after`}
      actions={<Badge tone={TONES[verdict]}>{VERDICT_LABELS[verdict]}</Badge>}
    >
      {runs.before > 0 && runs.after > 0 ? (
        <Table rows={measures} columns={columns} rowKey={({ name }) => name} />
      ) : (
        <p className="px-4 py-3 text-muted">Only {compared[runs.after ? "after" : "before"].name} has such runs.</p>
      )}
    </Panel>
  );
}
