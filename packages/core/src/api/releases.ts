import { z } from "zod";
import { FINDING_KINDS } from "../outcomes.ts";
import { route, scope } from "./route.ts";

const count = z.number();
const interval = z.object({ value: z.number(), low: z.number(), high: z.number() }).describe("With its 95% interval");
export type Interval = z.output<typeof interval>;

const sides = <T extends z.ZodType>(side: T) => z.object({ before: side, after: side });
export type Sides<T> = { before: T; after: T };

export const COMPARED_BY = ["release", "model", "prompt", "environment", "time"] as const;
export type ComparedBy = (typeof COMPARED_BY)[number];

const verdict = z.enum(["worse", "better", "same", "too_few"]);
export type Verdict = z.output<typeof verdict>;

const comparedMeasure = z.object({
  name: z.string().describe("Such as `failed`, `cost` or `score:thumbs`"),
  label: z.string(),
  unit: z.enum(["ratio", "number", "usd", "ms"]),
  before: interval.nullable(),
  after: interval.nullable(),
  change: interval.nullable().describe("After less before"),
  verdict: verdict.describe("`too_few` also when it leans to worse, and more runs would tell"),
});
export type ComparedMeasure = z.output<typeof comparedMeasure>;

const comparedGroup = z.object({
  service: z.string(),
  runName: z.string().describe("With ids masked. Empty for the rare names together"),
  isExactName: z
    .boolean()
    .describe("Whether all its runs have that very name, so that the filter `runName` finds them"),
  runs: sides(count),
  verdict,
  measures: z.array(comparedMeasure),
});
export type ComparedGroup = z.output<typeof comparedGroup>;

const shiftedProblem = z.object({
  id: z.string(),
  kind: z.enum(FINDING_KINDS),
  subject: z.string(),
  cause: z.string(),
  runs: count,
});
export type ShiftedProblem = z.output<typeof shiftedProblem>;

const edit = z.object({
  of: z.enum(["model", "prompt", "schema", "tool"]),
  name: z.string().describe("Of the schema or tool"),
  before: z.string().nullable().describe("`null` when it was added"),
  after: z.string().nullable().describe("`null` when it was removed"),
  details: z.array(z.string()),
});
export type Edit = z.output<typeof edit>;

export const compareRoute = route({
  path: "/compare",
  summary: "Two releases, models, prompts, environments or time ranges, run name by run name",
  input: scope.omit({ limit: true }).extend({
    from: scope.shape.from.describe("Inclusive. Default: all that is stored"),
    by: z.enum(COMPARED_BY).default("release"),
    before: z.string().describe("For `time`, two ISO 8601 times with a `/` between them"),
    after: z.string(),
  }),
  output: z.object({
    verdict,
    runs: sides(count),
    groups: z.array(comparedGroup).describe("The worst first"),
    problems: z.object({ new: z.array(shiftedProblem), vanished: z.array(shiftedProblem) }),
    edits: z.array(edit),
    caveats: z.array(z.string()).describe("What the verdict does not cover"),
  }),
});
export type Comparison = z.output<typeof compareRoute.output>;

const release = z.object({
  service: z.string(),
  environment: z.string(),
  release: z.string(),
  previous: z.string().nullable(),
  runs: count.describe("In all that is stored"),
  firstSeen: z.number(),
  lastSeen: z.number(),
});
export type Release = z.output<typeof release>;

export const releasesRoute = route({
  path: "/releases",
  summary: "The releases that ran in the range, newest first, each with the one before it",
  input: scope,
  output: z.object({ releases: z.array(release) }),
});

const worseRelease = release.extend({ previous: z.string(), worse: z.array(comparedMeasure) });
export type WorseRelease = z.output<typeof worseRelease>;

export const worseReleasesRoute = route({
  path: "/releases/worse",
  summary: "The latest release of each service and environment, where it is clearly worse than the one before",
  input: scope.omit({ limit: true }),
  output: z.object({ releases: z.array(worseRelease) }),
});
