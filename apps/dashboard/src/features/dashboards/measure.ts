import type { PanelSpec } from "@toolglass/core/api/dashboards";
import { queryRoute } from "@toolglass/core/api/query";
import type { InputOf } from "@toolglass/core/api/route";
import { type MeasureInfo, measureInfo, type Source } from "@toolglass/core/measures";
import { mapData, useScoped } from "../../lib/data.ts";
import { FORMATS } from "../../lib/format.ts";
import type { RunsTarget } from "../../lib/url.ts";

/** A row whose measures are known only when the file is read. */
export type AnyRow = Record<string, string | number | null | undefined> & { time?: number };

export const infoOf = (source: Source, measure: string): MeasureInfo =>
  measureInfo(source, measure) ?? { label: measure, unit: "count" };

export function numberIn(row: AnyRow | undefined, measure: string): number | null {
  if (row?.withUsage === 0 && measure.endsWith("Tokens")) return null;
  const value = row?.[measure];
  return typeof value === "number" ? value : null;
}

/** `38 of 905` for a rate. */
export function baseOf(source: Source, measure: string, row: AnyRow | undefined): string | undefined {
  const { of } = infoOf(source, measure);
  if (!of || numberIn(row, measure) === null) return undefined;
  return of.map((name) => FORMATS[infoOf(source, name).unit](numberIn(row, name))).join(" of ");
}

export function runsOf({ source, filters, by }: PanelSpec, measure: string, group?: string): RunsTarget {
  return { source, measure, ...filters, ...(by && group !== undefined && { [by]: group }) };
}

/** What else must be read to show a measure: a rate's base, and whether there were tokens to count. */
function companionsOf(source: Source, measure: string): readonly string[] {
  const { of = [], unit } = infoOf(source, measure);
  return unit === "tokens" ? ["withUsage"] : of;
}

/** A panel's rows. A rate ranks groups by what it counts, so that 1 of 1 does not lead. */
export function usePanelRows(
  { source, measures, filters, by }: PanelSpec,
  more: Partial<InputOf<typeof queryRoute>> = {},
  options?: { previous?: boolean },
) {
  const wanted = [...new Set(measures.flatMap((name) => [name, ...companionsOf(source, name)]))];
  const orderBy = infoOf(source, measures[0] ?? "").of?.[0];
  const input = { source, measures: wanted, orderBy, by: by && [by], ...filters, ...more };
  return mapData(useScoped(queryRoute, input, options), ({ rows }) => rows as AnyRow[]);
}
