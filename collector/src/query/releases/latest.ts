import { compareRuns, LEAST_TESTED } from "@toolglass/analysis/compare/runs";
import type { Release, WorseRelease } from "@toolglass/core/api/releases";
import { DAY } from "@toolglass/core/durations";
import { groupBy } from "@toolglass/core/group-by";
import { tellingMeasures } from "@toolglass/core/release-wording";
import type { Cube } from "../cube.ts";
import type { Store } from "../prompts/versions.ts";
import type { Scoped } from "../scope.ts";
import { readSample } from "./figures.ts";
import { previousOfEach } from "./previous.ts";
import { ofBoth } from "./sides.ts";

const MOST_RELEASES = 10_000;
/** The overview and alerts look again and again, and each look is another chance of a false `worse`. */
const RISK_OF_A_LOOK = 0.001;
const MOST_WATCHED = 20;
/** How long a release is news, and how far before it the one that it replaced is read. */
const RELEASE_BASELINE_MS = 7 * DAY;

const placeOf = ({ service, environment }: Pick<Release, "service" | "environment">) =>
  JSON.stringify([service, environment]);

/** The releases that ran within the scope, newest first. */
export async function readReleases(
  cube: Cube,
  { from, to, filters: { service, environment } }: Scoped,
): Promise<Release[]> {
  const rows = await cube.ask({
    from: 0,
    to,
    filters: { service, environment },
    source: "runs",
    by: ["service", "environment", "release"],
    having: ["release"],
    measures: ["lastSeen", "firstSeen", "runs"],
    limit: MOST_RELEASES,
  });
  const all = rows.map((row) => ({
    ...row,
    runs: row.runs ?? 0,
    firstSeen: row.firstSeen ?? 0,
    lastSeen: row.lastSeen ?? 0,
  }));
  return [...groupBy(all, placeOf).values()]
    .flatMap((own) =>
      Array.from(previousOfEach(own), ([release, previous]) => ({ ...release, previous: previous?.release ?? null })),
    )
    .filter(({ lastSeen }) => lastSeen >= from)
    .sort((one, other) => other.firstSeen - one.firstSeen || other.lastSeen - one.lastSeen);
}

/**
 * The latest release of each service and environment that ran within the scope and came after `since`, with its verdict.
 * One that `isKnownWorse` stays news, and stays worse on less evidence.
 */
export async function judgeLatest(
  store: Store,
  scope: Scoped,
  since: number,
  isKnownWorse?: (release: Release) => boolean,
) {
  const latest = [...groupBy(await readReleases(store.cube, scope), placeOf).values()]
    .flatMap(([{ previous, ...release }]) => (previous === null ? [] : [{ ...release, previous }]))
    .filter(({ runs }) => runs >= LEAST_TESTED)
    .filter((release) => release.firstSeen >= since || isKnownWorse?.(release))
    .sort((one, other) => other.runs - one.runs)
    .slice(0, MOST_WATCHED);
  const judged = [];
  for (const own of latest) {
    const { service, environment, firstSeen } = own;
    const side = (release: string) => ({
      from: release === own.release ? firstSeen : Math.max(0, firstSeen - RELEASE_BASELINE_MS),
      to: scope.to,
      filters: { service, environment, release, model: scope.filters.model },
    });
    const runs = await ofBoth(
      { before: own.previous, after: own.release },
      async (release) => (await readSample(store.db, side(release))).runs,
    );
    judged.push({ release: own, ...compareRuns(runs, isKnownWorse?.(own) ? undefined : RISK_OF_A_LOOK) });
  }
  return judged;
}

export async function worseReleases(store: Store, scope: Scoped): Promise<WorseRelease[]> {
  const judged = await judgeLatest(store, scope, Math.min(scope.from, scope.to - RELEASE_BASELINE_MS));
  return judged.flatMap((one) => (one.verdict === "worse" ? [{ ...one.release, worse: tellingMeasures(one) }] : []));
}
