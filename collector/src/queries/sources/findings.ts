import { ITEM_TIME, REACH_PARTS, RUN_DIMENSIONS, type SourceSql, seenParts, sum } from "./source.ts";

export const findings: SourceSql<"findings"> = {
  nested: "findings",
  time: ITEM_TIME,
  dimensions: {
    ...RUN_DIMENSIONS,
    model: "item.model",
    problem: "item.problem",
    finding: "item.kind",
    subject: "item.subject",
    cause: "item.cause",
    version: "item.version",
  },
  parts: { findings: sum("1"), wastedCostUsd: sum("item.wasted"), ...REACH_PARTS, ...seenParts(ITEM_TIME) },
  rollups: [
    { dimensions: ["service", "environment", "release", "model", "problem", "finding", "subject", "cause", "version"] },
  ],
};
