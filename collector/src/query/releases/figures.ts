import type { RunFigures } from "@toolglass/analysis/compare/aspects";
import { subjectOfRun } from "@toolglass/analysis/findings/cause";
import { ADVISORY_KINDS } from "@toolglass/core/api/problems";
import { DAY } from "@toolglass/core/durations";
import { groupBy } from "@toolglass/core/group-by";
import { sum } from "@toolglass/core/sum";
import { type Database, select } from "../../store/database.ts";
import { allOf, raw, type Sql, sql } from "../../store/sql.ts";
import { filterConditions, inBuckets, inTime, rowsIn } from "../rows.ts";
import { RUN_GAPS } from "../sources/runs.ts";
import { flagsOf, sliceFlag } from "../sources/source.ts";
import type { Side } from "./sides.ts";

/** Of one side, picked by their ids. A busy run name leaves room for the others. */
const [MOST_OF_A_NAME, MOST_RUNS] = [5000, 10_000];

/** Without ids, and without the model that a lone call is named after. */
const kindOf = (runName: string) =>
  subjectOfRun(runName.replace(/^(chat|generate_content|text_completion|embeddings) \S+$/, "$1"));

/** Only shares out the sample, which names that differ in a number must not fill. */
const ROUGH_NAME = sql`replaceRegexpAll(run_name, ${String.raw`[\w-]*\d[\w-]*`}, '')`;

const IS_HEAD = raw(sliceFlag("head"));
const retriesIn = (kind: "modelCall" | "toolCall", column: string) =>
  sql`arrayCount(bits -> ${flagsOf(kind, sql`bits`)("retry")}, ${raw(column)})`;

/** An alias must not take the name of a column. */
interface Row extends Omit<RunFigures, "service" | "status" | "findings" | "scores"> {
  place: string;
  ending: string;
  found: number;
  scored: [name: string, value: number, isVerdict: number][];
  hasGaps: number;
}

export interface Sample {
  runs: RunFigures[];
  /** How many the sample stands for. */
  total: number;
  withGaps: number;
}

export async function readSample(db: Database, side: Side): Promise<Sample> {
  const others = filterConditions("runs", side.without ?? {}).map((condition) => sql`NOT ${condition}`);
  const heads = rowsIn("runs", [side], [inTime("runs", side), ...filterConditions("runs", side.filters), ...others]);
  const picked = sql`SELECT run_key ${heads} ORDER BY cityHash64(run_key, 'sample')
    LIMIT ${MOST_OF_A_NAME} BY service, ${ROUGH_NAME} LIMIT ${MOST_RUNS}`;
  const ofHead = (value: Sql) => sql`anyIf(${value}, ${IS_HEAD})`;
  const rows = await select<Row>(
    db,
    sql`SELECT ${ofHead(sql`service`)} AS place, ${ofHead(sql`run_name`)} AS name, ${ofHead(sql`status`)} AS ending,
        ${ofHead(sql`notEmpty(${RUN_GAPS})`)} AS hasGaps, ${ofHead(sql`model_call_count + tool_call_count`)} AS steps,
        if(${ofHead(sql`duration`)} < 0, NULL, ${ofHead(sql`duration`)}) AS durationMs,
        if(${ofHead(sql`cost`)} < 0 OR max(arrayExists((price, tokens) -> price < 0 AND tokens > 0, model_calls.cost, model_calls.input)),
          NULL, ${ofHead(sql`cost`)}) AS costUsd,
        sum(arraySum(model_calls.cached)) / nullIf(sum(arraySum(model_calls.input)), 0) AS cachedShare,
        sum(${retriesIn("modelCall", "model_calls.flags")} + ${retriesIn("toolCall", "tool_calls.flags")}) AS retries,
        sum(arrayCount(kind -> kind NOT IN (${ADVISORY_KINDS}), findings.kind)) AS found,
        groupArrayArray(arrayZip(scores.name, scores.value, scores.is_verdict)) AS scored
      FROM slices FINAL WHERE ${allOf([inBuckets({ from: side.from, to: side.to + DAY }), sql`run_key GLOBAL IN (${picked})`])}
      GROUP BY run_key`,
  );
  const [{ total } = { total: rows.length }] =
    rows.length < MOST_OF_A_NAME ? [] : await select<{ total: number }>(db, sql`SELECT count() AS total ${heads}`);
  const runs = [...groupBy(rows, ({ name }) => name)].flatMap(([runName, own]) => {
    const name = kindOf(runName);
    return own.map((row) => figuresOf({ ...row, name, isRenamed: name !== runName }));
  });
  return { runs, total, withGaps: rows.filter(({ hasGaps }) => hasGaps).length };
}

function figuresOf({ place, ending, found, scored, ...figures }: Row): RunFigures {
  const byName = groupBy(scored, ([name]) => name);
  const means = Array.from(byName, ([name, own]) => {
    const mean = sum(own, ([, value]) => value) / own.length;
    return [name, own.every(([, , isVerdict]) => isVerdict) ? mean === 1 : mean] as const;
  });
  return { ...figures, service: place, status: ending, findings: found, scores: new Map(means) };
}
