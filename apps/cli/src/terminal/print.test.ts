import fc from "fast-check";
import { expect, test } from "vitest";
import { clean, safeJson, textOf } from "./print.ts";
import { left, right, table } from "./table.ts";

const active = ["\x1b", "\x9b", "\x07", "\r", "\n", "\b", "\x7f", "\u202e", "\u2028", "\u{e0041}"];
const hostile = fc.string({ unit: fc.constantFrom(...active, "[2J", "a", "\\", '"', "é") });

test("nothing that acts on a terminal survives", () =>
  fc.assert(fc.property(hostile, (text) => !active.some((character) => clean(text).includes(character)))));

test("JSON keeps its value and is as safe", () =>
  fc.assert(
    fc.property(hostile, (text) => {
      const json = safeJson({ [text]: text });
      expect(JSON.parse(json)).toEqual({ [text]: text });
      expect(clean(json)).toBe(json);
    }),
  ));

test("columns line up around wide and escaped characters", () => {
  const lines = table(["注文", "a\x1b"], [left("tool", (name) => name), right("n", () => "1")]);
  expect(lines.map(textOf)).toEqual(["TOOL     N", "注文     1", "a\\u001b  1"]);
});
