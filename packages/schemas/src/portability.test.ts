import { expect, it } from "vitest";
import { PROVIDERS, portability } from "./portability.ts";

const strict = (properties: any, rest = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...rest,
});
const nested = (levels: number): any => strict(levels > 1 ? { a: nested(levels - 1) } : {});

it.each<[string, any, string[], string[], string[]]>([
  ["a portable schema", strict({ minimum: { type: "string", enum: ["a"] } }), [], [], []],
  [
    "an open object with an optional field",
    { type: "object", properties: { a: { type: "string" } } },
    [" additionalProperties", "/a required"],
    [" additionalProperties"],
    [],
  ],
  ["a list at the root", { type: "array" }, [" type"], [], []],
  [
    "bounds",
    strict({ a: { type: "array", minItems: 2, uniqueItems: true, items: { type: "string", maxLength: 3 } } }),
    ["/a uniqueItems"],
    ["/a minItems", "/a/* maxLength"],
    ["/a uniqueItems ignored", "/a/* maxLength ignored"],
  ],
  ["a format", strict({ a: { format: "uri" } }), ["/a format"], [], []],
  ["patterns", strict({ a: { pattern: "^(?!x)" }, b: { pattern: String.raw`\\b\(?=` } }), [], ["/a pattern"], []],
  ["oneOf", strict({ a: { oneOf: [{}] } }), ["/a oneOf"], ["/a oneOf"], ["/a oneOf ignored"]],
  ["required recursion", strict({ a: { $ref: "#" } }), [], ["/a $ref"], ["/a $ref"]],
  ["optional recursion", strict({ a: { $ref: "#" } }, { required: [] }), ["/a required"], ["/a $ref"], []],
  [
    "a shared definition",
    strict({ a: { $ref: "#/$defs/s" }, b: { $ref: "#/$defs/s" } }, { $defs: { s: {} } }),
    [],
    [],
    [],
  ],
  ["ten levels", nested(10), [], [], []],
  ["eleven levels", nested(11), [" size"], [], []],
])("%s", (_, schema, ...expected) => {
  const found = PROVIDERS.map((provider) =>
    portability(schema, provider).map((at) => `${at.path} ${at.keyword}${at.effect === "ignored" ? " ignored" : ""}`),
  );
  expect(found).toEqual(expected);
});
