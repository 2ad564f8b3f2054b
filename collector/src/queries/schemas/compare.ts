import type { OutputOf } from "@toolglass/core/api/route";
import type { schemaCompareRoute } from "@toolglass/core/api/schemas";
import { groupBy } from "@toolglass/core/group-by";
import { UNDECLARED } from "@toolglass/core/measures";
import { diff } from "@toolglass/schemas/diff";
import type { Scoped } from "../scope.ts";
import { FOLDED, sumOf } from "./cells.ts";
import { latestContent, type Store } from "./content.ts";
import { narrowed, pick } from "./pick.ts";
import { readRegistry, type Version } from "./registry.ts";
import { shiftBetween } from "./shift.ts";

const MOST_FIELDS = 1000;

/** A whole version, or the one of its contents that `name` is the fingerprint of. */
async function sideOf(store: Store, scope: Scoped, version: Version, name: string) {
  const isContent = version.summary.version !== name && version.summary.fingerprints.includes(name);
  const cells = version.cells.filter(({ fingerprint }) => !isContent || fingerprint === name);
  const content = name.startsWith(FOLDED) ? { shape: name.slice(FOLDED.length) } : { fingerprint: name };
  const [described, rows] = await Promise.all([
    latestContent(store, scope, cells),
    store.cube.ask({
      ...narrowed(scope, { ...version.summary.filter, ...(isContent && content) }),
      source: "violations",
      by: ["field", "keyword"],
      measures: ["violations"],
      limit: MOST_FIELDS,
    }),
  ]);
  const fields = groupBy(
    rows.filter(({ keyword }) => keyword !== UNDECLARED),
    ({ field }) => field,
  );
  return {
    cells,
    content: described,
    fields,
    attempts: sumOf(cells, "attempts"),
    varies: version.summary.perRequestEnum,
  };
}

export async function compareVersions(
  store: Store,
  scope: Scoped,
  names: { before: string; after: string },
): Promise<OutputOf<typeof schemaCompareRoute>> {
  const newer = pick(await readRegistry(store, scope), names.after);
  const [before, after] = await Promise.all([
    sideOf(store, scope, pick(newer.family, names.before), names.before),
    sideOf(store, scope, newer, names.after),
  ]);
  const changes = before.content && after.content && diff(before.content, after.content);
  const isNoise = (change: { keyword: string; before?: string; after?: string }) =>
    before.varies && after.varies && change.keyword === "enum" && change.before && change.after;

  const fields = [...new Set([...after.fields.keys(), ...before.fields.keys()])].map((path) => ({
    path,
    before: sumOf(before.fields.get(path) ?? [], "violations"),
    after: sumOf(after.fields.get(path) ?? [], "violations"),
  }));
  const rise = (field: (typeof fields)[number]) => field.after / after.attempts - field.before / before.attempts;
  return {
    ...shiftBetween(before.cells, after.cells),
    contents: { before: before.content, after: after.content },
    changes: changes?.filter((change) => !isNoise(change)) ?? null,
    attempts: { before: before.attempts, after: after.attempts },
    fields: fields.sort((one, other) => rise(other) - rise(one)),
  };
}
