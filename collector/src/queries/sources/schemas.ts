import { flagsOf, ITEM_TIME, REACH_PARTS, RUN_DIMENSIONS, type SourceSql, seenParts, sum } from "./source.ts";

const flag = flagsOf("attempt");

const SCHEMA_DIMENSIONS = {
  ...RUN_DIMENSIONS,
  model: "item.model",
  kind: "item.kind",
  schemaId: "item.schema_id",
  version: "item.version",
  declared: "if(item.version = item.fingerprint, '', item.version)",
  fingerprint: "item.fingerprint",
  shape: "item.shape",
};

const ROLLED_UP = [
  "service",
  "environment",
  "model",
  "kind",
  "schemaId",
  "version",
  "declared",
  "fingerprint",
  "shape",
] as const;

export const attempts: SourceSql<"attempts"> = {
  nested: "attempts",
  time: ITEM_TIME,
  duration: "item.duration",
  dimensions: {
    ...SCHEMA_DIMENSIONS,
    outcome: "item.outcome",
    number: "item.number",
    after: "item.after",
    changed: "item.changed",
    requestedMode: "item.requested_mode",
    actualMode: "item.actual_mode",
    action: "item.action",
    reason: "item.reason",
  },
  parts: {
    attempts: sum("1"),
    decisions: sum("item.number = '1'"),
    judged: sum(flag("judged")),
    firstTryPasses: sum(`${flag("judged")} AND ${flag("valid")}`),
    valid: sum(flag("valid")),
    succeeded: sum(flag("succeeded")),
    retries: sum(flag("retry")),
    retried: sum(flag("firstRetry")),
    otherRetries: sum(`item.number != '1' AND NOT ${flag("retry")}`),
    rescued: sum(flag("rescue")),
    finalFailures: sum(flag("finalFailure")),
    ranAnyway: sum(flag("ranAnyway")),
    downgrades: sum(flag("downgraded")),
    fallbacks: sum(flag("fallback")),
    wastedCostUsd: sum("item.wasted"),
    ...REACH_PARTS,
    ...seenParts(ITEM_TIME),
  },
  rollups: [
    { dimensions: [...ROLLED_UP, "outcome", "number", "after", "changed", "requestedMode", "actualMode", "action"] },
  ],
};

export const violations: SourceSql<"violations"> = {
  nested: "violations",
  time: ITEM_TIME,
  dimensions: { ...SCHEMA_DIMENSIONS, field: "item.field", keyword: "item.keyword", value: "item.value" },
  parts: {
    violations: sum("1"),
    calls: sum(flagsOf("violation")("firstOfKeyword")),
    ...REACH_PARTS,
    ...seenParts(ITEM_TIME),
  },
  rollups: [{ dimensions: [...ROLLED_UP, "field", "keyword"] }],
};
