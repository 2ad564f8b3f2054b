import type { SchemaVersion } from "@toolglass/core/api/schemas";
import { REPLY_FAILURES, SCHEMA_KINDS } from "@toolglass/core/outcomes";
import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import type { DimensionFilters, Params, RunsTarget } from "../../lib/url.ts";

export const VERSION_PARAMS = {
  id: parseAsString.withDefault(""),
  kind: parseAsStringLiteral(SCHEMA_KINDS),
  version: parseAsString,
  /** The version that it is compared with. Default: the one before it. */
  against: parseAsString,
};

/** What tells this version from a namesake in an unrelated service. */
const ownService = ({ filter: { service } }: SchemaVersion) => (service === undefined ? {} : { service });

/** For the page `/schema`. */
export const versionParams = (version: SchemaVersion): Params => ({
  id: version.schemaId,
  kind: version.kind,
  version: version.version,
  ...ownService(version),
});

/** For the routes about one schema. */
export const schemaInput = (version: SchemaVersion) => ({
  schemaId: version.schemaId,
  kind: version.kind,
  ...ownService(version),
});

export const versionKey = (version: SchemaVersion): string => JSON.stringify(version.filter);

export const attemptsOf = (filter: DimensionFilters, measure = "attempts"): RunsTarget => ({
  source: "attempts",
  ...filter,
  measure,
});

export const violationsOf = (filter: DimensionFilters): RunsTarget => ({
  source: "violations",
  ...filter,
  measure: "violations",
});

/** The outcomes that fail a first attempt. A provider's error and a tool's own do not. */
export const invalidOutcomes = ({ kind }: SchemaVersion) =>
  kind === "tool"
    ? (["invalid_arguments", "unknown_tool"] as const)
    : (["refusal", "truncated", ...REPLY_FAILURES] as const);

export const failedFirstOn = (version: SchemaVersion, model: string): RunsTarget =>
  attemptsOf({ ...version.filter, model, outcome: invalidOutcomes(version) }, "judged");
