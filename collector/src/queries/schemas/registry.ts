import type { SchemaVersion } from "@toolglass/core/api/schemas";
import { groupBy } from "@toolglass/core/group-by";
import { UNDECLARED } from "@toolglass/core/measures";
import type { SchemaKind } from "@toolglass/core/outcomes";
import { wilson } from "@toolglass/schemas/statistics";
import type { Scoped } from "../scope.ts";
import { type Cell, COUNTS, type Content, contentKey, FOLDED, Folds, sumOf } from "./cells.ts";
import type { Store } from "./content.ts";
import { familiesOf } from "./families.ts";
import { modelsOf, shiftBetween } from "./shift.ts";

export interface Version {
  summary: SchemaVersion;
  cells: Cell[];
  /** The versions of its schema, itself included, newest first. */
  family: Version[];
}

type Violations = Content & { field: string; keyword: string; violations: number | null };

const nameOf = ({ declared, fingerprint }: Content) => declared || fingerprint;
const placeKey = (row: Content & { service: string }) => contentKey(row) + row.service;

/** Every version that was used within the scope. */
export async function readRegistry(store: Store, scope: Scoped): Promise<Version[]> {
  const folds = new Folds(store.cube);
  const cells = await folds.cells(scope);
  if (cells.length === 0) return [];
  // Two versions that both span the range can be put in order only by what came before it.
  const ever = { from: 0, to: scope.to, filters: { ...scope.filters, model: undefined } };
  const [violations, debuts] = await Promise.all([
    folds.ask({ ...scope, source: "violations", by: ["service", "field", "keyword"], measures: ["violations"] }),
    folds.ask({ ...ever, source: "attempts", by: ["service"], measures: ["lastSeen", "firstSeen"] }),
  ]);
  const violationsAt = groupBy(violations, placeKey);
  const debutAt = new Map(debuts.map((row) => [placeKey(row), row.firstSeen]));
  for (const cell of cells) cell.firstSeen = debutAt.get(placeKey(cell)) ?? cell.firstSeen;

  function versionOf(own: [Cell, ...Cell[]], service: string | undefined): Version {
    const broken = [...new Set(own.map(placeKey))].flatMap((key) => violationsAt.get(key) ?? []);
    return { summary: summaryOf(own, broken, service), cells: own, family: [] };
  }

  const namesakes = groupBy(cells, ({ kind, schemaId }) => `${kind} ${schemaId}`).values();
  const schemas = await Promise.all(Array.from(namesakes, (group) => familiesOf(store, scope, group)));
  return schemas.flatMap((families) =>
    families.flatMap((family) => {
      // Where an unrelated schema has a version of the same name, only the service tells them apart.
      const taken = new Set(families.flatMap((other) => (other === family ? [] : other.map(nameOf))));
      const serviceOf = (cell: Cell) => (taken.has(nameOf(cell)) ? cell.service : undefined);
      const groups = groupBy(family, (cell) => JSON.stringify([nameOf(cell), serviceOf(cell)])).values();
      return related(Array.from(groups, (own) => versionOf(own, serviceOf(own[0]))));
    }),
  );
}

function summaryOf(cells: [Cell, ...Cell[]], violations: Violations[], service: string | undefined): SchemaVersion {
  const [{ schemaId, declared, shape, fingerprint }] = cells;
  const kind = cells[0].kind as SchemaKind;
  const version = nameOf(cells[0]);
  const counts = Object.fromEntries(COUNTS.map((name) => [name, sumOf(cells, name)])) as Record<
    (typeof COUNTS)[number],
    number
  >;
  const newestFirst = cells.toSorted((one, other) => (other.firstSeen ?? 0) - (one.firstSeen ?? 0));
  const fingerprints = [...new Set(newestFirst.map((cell) => cell.fingerprint))].filter(Boolean);
  const wasted = sumOf(cells, "wastedCostUsd");
  const selector = !declared && fingerprint.startsWith(FOLDED) ? { declared, shape } : { version };
  return {
    schemaId,
    version,
    kind,
    ...counts,
    fields: fieldsOf(violations),
    models: modelsOf(cells),
    // Invalid attempts that add up to nothing had no price.
    wastedCostUsd: wasted || (counts.retries + counts.finalFailures > 0 ? null : 0),
    retryRate: wilson(counts.retried, counts.decisions),
    firstSeen: newestFirst.at(-1)?.firstSeen ?? 0,
    lastSeen: Math.max(...cells.map((cell) => cell.lastSeen ?? 0)),
    services: [...new Set(cells.map((cell) => cell.service))].sort(),
    share: 1,
    fingerprints,
    perRequestEnum: fingerprints.some((one) => one.startsWith(FOLDED)),
    contentChanged: fingerprints.length > 1,
    previous: null,
    filter: { kind, schemaId, ...selector, ...(service !== undefined && { service }) },
  };
}

function fieldsOf(violations: Violations[]): SchemaVersion["fields"] {
  const broken = violations.filter(({ keyword }) => keyword !== UNDECLARED);
  return Array.from(groupBy(broken, ({ field, keyword }) => `${keyword} ${field}`).values(), (rows) => ({
    path: rows[0].field,
    keyword: rows[0].keyword,
    count: sumOf(rows, "violations"),
  })).sort((one, other) => other.count - one.count || one.path.localeCompare(other.path));
}

/** Gives each version of one schema its share of the traffic, and compares it with the one before. */
function related(family: Version[]): Version[] {
  family.sort(
    ({ summary: one }, { summary: other }) =>
      other.firstSeen - one.firstSeen || other.version.localeCompare(one.version, "en", { numeric: true }),
  );
  const attempts = sumOf(
    family.map(({ summary }) => summary),
    "attempts",
  );
  for (const [index, version] of family.entries()) {
    const { summary, cells } = version;
    const before = family.find(
      (other, at) => at > index && other.summary.version !== summary.version && sameScope(other.summary, summary),
    );
    version.family = family;
    summary.share = summary.attempts / attempts;
    summary.previous = before ? { version: before.summary.version, ...shiftBetween(before.cells, cells).shift } : null;
  }
  return family;
}

/** A version that only its service identifies is opened within that service, where the other must be found too. */
const sameScope = (other: SchemaVersion, { filter: { service } }: SchemaVersion) =>
  service === undefined || other.services.includes(service);
