import fc from "fast-check";
import { expect, test } from "vitest";
import { align } from "./alignment.ts";
import { code } from "./notes.ts";
import { spanTree } from "./span-tree.ts";
import { stepAt, stepsOf } from "./steps.ts";

const stepsWith = (...calls: object[]) =>
  stepsOf({
    toolCalls: calls.map((call, start) => ({ outcome: "ok", proposedBy: null, spanId: `s${start}`, start, ...call })),
    turns: [],
    decisions: [],
    findings: [],
  } as any);

test("the waterfall holds every span once, whatever its parents", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(12), { maxLength: 10 }), (parents) => {
      const spans = parents.map((parent, id) => ({ id: `${id}`, parentId: `${parent}`, start: id })) as any[];
      expect(
        spanTree(spans)
          .map(({ span }) => span.id)
          .sort(),
      ).toEqual(spans.map(({ id }) => id));
    }),
  );
});

test("a chain of 50,000 spans does not overflow the stack", () => {
  const spans = Array.from({ length: 50_000 }, (_, id) => ({ id: `${id}`, parentId: `${id - 1}`, start: id })) as any[];
  expect(spanTree(spans).at(-1)?.depth).toBe(49_999);
});

test("a run opens on the failure that was not rescued, unless the link names another step", () => {
  const steps = stepsWith(
    { name: "a" },
    { name: "b", outcome: "error", rescued: true },
    { name: "c", outcome: "error" },
  );
  const keys = [{}, { tool: "b" }, { tool: "other" }, { call: 0 }, { span: "s1" }, { span: "http" }].map(
    (focus) => stepAt(steps, focus)?.key,
  );
  expect(keys).toEqual(["call-2", "call-1", "call-2", "call-0", "call-1", undefined]);
});

test("two runs part at a failure or an extra call, and line up again after it", () => {
  const mine = stepsWith({ name: "a" }, { name: "b", outcome: "error" }, { name: "x" }, { name: "c" });
  const good = stepsWith({ name: "a" }, { name: "b" }, { name: "c" });
  expect(align(mine, good).map(({ differs }) => differs)).toEqual([false, true, true, false]);
});

test("telemetry cannot leave its code span in a Markdown note", () => {
  expect(code("a`` ![x](y)\n# b")).toBe("``` a`` ![x](y) # b ```");
});
