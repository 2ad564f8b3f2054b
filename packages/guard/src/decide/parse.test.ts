import fc from "fast-check";
import { expect, it } from "vitest";
import { findJson } from "./parse.ts";

const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })).map((value) => JSON.stringify(value));
const prose = fc.stringMatching(/^[\w .,:!`\n]*$/);

it("finds one object in any prose", () => {
  fc.assert(
    fc.property(prose, object, prose, (before, text, after) => {
      expect(findJson(before + text + after, "object")).toEqual(JSON.parse(text));
    }),
  );
});

it("never chooses between two objects", () => {
  fc.assert(fc.property(object, prose, object, (a, between, b) => findJson(a + between + b, "object") === undefined));
});

it("never takes a piece of an unfinished object", () => {
  fc.assert(
    fc.property(object, fc.nat(), (text, at) => findJson(text.slice(0, at % text.length), "object") === undefined),
  );
});

it.each(['Here: [{"a":1}]', '"inner": {"a":1}', '{"a":1} or rather {"a":'])("finds nothing in %s", (text) => {
  expect(findJson(text, "object")).toBeUndefined();
});
