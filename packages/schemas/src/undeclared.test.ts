import { expect, it } from "vitest";
import { undeclaredKeys } from "./undeclared.ts";

const point = { type: "object", properties: { x: {} } };

it("names the key, its place and its value", () => {
  expect(undeclaredKeys({ properties: { points: { items: point } } }, { points: [{ x: 1 }, { y: 2 }] })).toEqual([
    { path: "/points/*/y", pointer: "/points/1/y", keyword: "undeclared", message: "is not in the schema", value: "2" },
  ]);
});

it.each<[string, any, any, string[]]>([
  ["a tool without parameters", { properties: {} }, { a: 1 }, ["/a"]],
  ["inherited names", point, JSON.parse('{"constructor":1,"__proto__":1}'), ["/constructor", "/__proto__"]],
  ["a free-form map", { type: "object" }, { a: 1 }, []],
  ["allowed keys", { ...point, additionalProperties: true }, { a: 1 }, []],
  ["forbidden keys", { ...point, additionalProperties: false }, { a: 1 }, []],
  ["a map's values", { additionalProperties: point }, { a: { y: 1 } }, ["/a/y"]],
  ["patterns", { ...point, patternProperties: { "^x-": {} } }, { "x-a": 1, b: 1 }, ["/b"]],
  ["keys that are only required", { ...point, required: ["y"] }, { y: 1 }, []],
  ["branches", { allOf: [point, { properties: { y: {} } }] }, { x: 1, y: 1, z: 1 }, ["/z"]],
  ["a free-form branch", { anyOf: [point, { type: "object" }] }, { y: 1 }, []],
  ["recursion", { properties: { next: { $ref: "#" } } }, { next: { next: { a: 1 } } }, ["/next/next/a"]],
  ["a remote reference", { ...point, $ref: "https://example.invalid/base" }, { y: 1 }, []],
])("%s", (_, schema, value, paths) => expect(undeclaredKeys(schema, value).map(({ path }) => path)).toEqual(paths));
