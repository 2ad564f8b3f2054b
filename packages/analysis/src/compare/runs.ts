import type { ComparedGroup, ComparedMeasure, Sides, Verdict } from "@toolglass/core/api/releases";
import { groupBy } from "@toolglass/core/group-by";
import { sum } from "@toolglass/core/sum";
import { ASPECTS, type Aspect, type RunFigures, type Summary, scoreAspects } from "./aspects.ts";
import { chanceOfShift } from "./chance.ts";
import { difference } from "./estimates.ts";

/** The chance of a false `worse` in one comparison. It is shared out among all its tests. */
const ONE_LOOK = 0.05;
/** On each side: to be tested at all, to be called unchanged, and for a lean to be put down to chance. */
export const LEAST_TESTED = 10;
const [LEAST_CLEARED, LEAST_SETTLED] = [20, 100];
/** A test that misses its level by less than this factor leans. */
const LEANING = 3;
/** An all-clear must hold for this share of the later side's runs. */
const LEAST_COVERED = 0.8;

const ORDER: Verdict[] = ["worse", "better", "same", "too_few"];

function valuesOf(runs: readonly RunFigures[], { of }: Aspect): Float64Array {
  // Sums of floats end in noise, which must not order equal costs.
  const known = runs.map(of).filter((value) => typeof value === "number");
  return new Float64Array(known.map(Math.fround)).sort();
}

function testOf(aspect: Aspect, runs: Sides<readonly RunFigures[]>) {
  const [before, after] = [valuesOf(runs.before, aspect), valuesOf(runs.after, aspect)];
  const size = Math.min(before.length, after.length);
  return { aspect, before, after, size, chance: size >= LEAST_TESTED ? chanceOfShift(before, after) : undefined };
}
type Test = ReturnType<typeof testOf>;

function measureOf(test: Test, summary: Summary, level: number): ComparedMeasure & { leans?: boolean } {
  const { name, label, unit, estimate, leastShare = 0, leastAmount = 0 } = summary;
  const [before = null, after = null] = [test.before, test.after].map((values) =>
    values.length ? estimate(values) : null,
  );
  const change = before && after && difference(before, after);
  const measure = { name, label, unit, before, after, change };
  if (!before || !change || test.size < LEAST_TESTED) return { ...measure, verdict: "too_few" };

  const isMaterial = Math.abs(change.value) >= Math.max(leastShare * Math.abs(before.value), leastAmount);
  if (!isMaterial || (change.low <= 0 && change.high >= 0)) return { ...measure, verdict: "same" };
  const chance = test.chance?.[change.value > 0 ? "up" : "down"] ?? 1;
  const isBad = change.value > 0 !== Boolean(test.aspect.higherIsBetter);
  if (chance <= level) return { ...measure, verdict: isBad ? "worse" : "better" };
  const leans = isBad && chance <= LEANING * level && test.size < LEAST_SETTLED;
  return { ...measure, verdict: leans ? "too_few" : "same", leans };
}

/** Less from the cache does no harm when the bill did not rise, as after a prompt was shortened. */
function excuseCache(measures: readonly ComparedMeasure[]): void {
  const [cached, cost] = ["cachedShare", "cost"].map((wanted) => measures.find(({ name }) => name === wanted));
  if (cached?.verdict === "worse" && cost?.change && cost.change.value <= 0) cached.verdict = "same";
}

function groupVerdict(measures: readonly ReturnType<typeof measureOf>[], size: number): Verdict {
  if (measures.some(({ verdict }) => verdict === "worse")) return "worse";
  if (measures.some(({ leans }) => leans)) return "too_few";
  if (measures.some(({ verdict }) => verdict === "better")) return "better";
  return size < LEAST_CLEARED ? "too_few" : "same";
}

/** By service and run name. Names that are too rare to be judged go together. */
function groupsOf({ before, after }: Sides<readonly RunFigures[]>) {
  const keyOf = ({ service, name }: RunFigures) => JSON.stringify([service, name]);
  const all = groupBy([...before, ...after], keyOf);
  const placeOf = (run: RunFigures) =>
    keyOf((all.get(keyOf(run))?.length ?? 0) < 2 * LEAST_TESTED ? { ...run, name: "" } : run);
  const [was, now] = [groupBy(before, placeOf), groupBy(after, placeOf)];
  return Array.from(new Set([...now.keys(), ...was.keys()]), (key) => {
    const runs = { before: was.get(key) ?? [], after: now.get(key) ?? [] };
    const both = [...runs.before, ...runs.after];
    const [{ service, name: first }] = both as [RunFigures];
    const name = both.every((run) => run.name === first) ? first : "";
    return { service, name, runs, tests: [...ASPECTS, ...scoreAspects(both)].map((aspect) => testOf(aspect, runs)) };
  });
}

/** Whether the later runs are worse. On a random split of any runs, it says so with a chance of at most `risk`. */
export function compareRuns(
  sides: Sides<readonly RunFigures[]>,
  risk = ONE_LOOK,
): { verdict: Verdict; groups: ComparedGroup[] } {
  const tested = groupsOf(sides);
  const level =
    risk /
    Math.max(
      1,
      sum(tested, ({ tests }) => sum(tests, ({ chance }) => chance !== undefined)),
    );
  const groups = tested.map(({ service, name, runs: { before, after }, tests }): ComparedGroup => {
    const measures = tests.flatMap((test) => test.aspect.summaries.map((summary) => measureOf(test, summary, level)));
    excuseCache(measures);
    return {
      service,
      runName: name,
      isExactName: name !== "" && ![...before, ...after].some(({ isRenamed }) => isRenamed),
      runs: { before: before.length, after: after.length },
      verdict: groupVerdict(measures, Math.min(before.length, after.length)),
      measures: measures.map(({ leans: _, ...measure }) => measure),
    };
  });
  groups.sort((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict) || b.runs.after - a.runs.after);

  const best = groups[0]?.verdict ?? "too_few";
  const covered = sum(groups, ({ verdict, runs }) => verdict !== "too_few" && runs.after);
  return { verdict: best === "worse" || covered >= LEAST_COVERED * sides.after.length ? best : "too_few", groups };
}
