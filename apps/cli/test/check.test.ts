import { expect, test } from "vitest";
import { jsonLines, toolglass } from "./run.ts";
import { OPENAI_CHAT, otlpRequest, toolSpan } from "./samples.ts";

const good = otlpRequest([toolSpan(1, "find"), toolSpan(2, "find"), toolSpan(3, "find")]);
const oneInFour = jsonLines(good, otlpRequest([toolSpan(4, "refund", "Declined")]));

test.concurrent.each([
  ["no findings", [], jsonLines(good), 0, /Passed: 3 runs/],
  ["any finding", [], oneInFour, 1, /✗ +1 +tool_error +refund/],
  ["an ignored finding", ["--ignore", "tool_error,run_error"], oneInFour, 0, /Passed/],
  ["a share at its limit", ["--max-failed-runs", "25%"], oneInFour, 0, /✓ failed runs: 25.0%/],
  ["a count over its limit", ["--max-tool-failures", "0"], oneInFour, 1, /✗ failed tool calls: 1/],
  [
    "a named finding",
    ["--max-retries", "9", "--fail-on", "unknown_tool"],
    jsonLines(OPENAI_CHAT),
    1,
    /✗ +1 +unknown_tool/,
  ],
  ["an unknown cost", ["--max-cost", "100"], jsonLines(OPENAI_CHAT), 1, /cost: unknown/],
  ["a bad line", [], jsonLines(good, "oops"), 2, /stdin:2/],
  ["nothing to check", [], "", 2, /Nothing was checked/],
  ["a misspelt kind", ["--fail-on", "loops"], "", 2, /Expected any of/],
])("%s", async (_, options, input, status, output) => {
  const result = await toolglass(["check", ...options], {}, input);
  expect([result.status, result.stdout + result.stderr]).toEqual([status, expect.stringMatching(output)]);
});
