import { expect, it } from "vitest";
import { lint } from "./lint.ts";

const text = { type: "string", description: "A city" };
const tidy = (properties: any, rest = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...rest,
});
const repeated = (...texts: string[]) => Array.from({ length: 40 }, (_, n) => ({ a: texts[n % texts.length] }));
const choice = (...members: string[]) => tidy({ a: { ...text, enum: members } });

it.each<[string, any, string[]]>([
  ["a tidy tool", { schema: tidy({ a: text }) }, []],
  ["a tool without parameters", { schema: { type: "object", properties: {} } }, []],
  [
    "a loose object",
    { schema: { properties: { a: {} } } },
    [" no_required", " open_object", "/a no_description", "/a no_type"],
  ],
  ["a described definition", { schema: tidy({ a: { $ref: "#/$defs/a" } }, { $defs: { a: text } }) }, []],
  ["recursion", { schema: tidy({ a: { type: "array", items: { $ref: "#" } } }) }, ["/a no_description"]],
  ...["Args:\r\n    a (str): The city", ":param str a: The city", "@param {string} a The city", "- `a`: The city"].map(
    (description): [string, any, string[]] => [
      description,
      { description, schema: tidy({ a: { type: "string" } }) },
      ["/a stranded_docs"],
    ],
  ),
  ["choices in prose", { schema: tidy({ a: { ...text, description: "One of low, high" } }) }, ["/a enum_like"]],
  ["choices in traffic", { schema: tidy({ a: text }), samples: repeated("low", "high") }, ["/a enum_like"]],
  ["ids in traffic", { schema: tidy({ a: text }), samples: repeated("A-1", "A-2") }, []],
  ["a forced choice", { kind: "output", schema: choice("yes", "no") }, ["/a no_way_out"]],
  ["a way out", { kind: "output", schema: choice("yes", "no", "unknown") }, []],
  ["a look-ahead", { schema: tidy({ a: { ...text, pattern: "(?=a)" } }) }, ["/a unchecked_pattern"]],
  ["a forbidden required field", { schema: tidy({ a: text }, { required: ["b"] }) }, ["/b impossible error"]],
  ["crossed bounds", { schema: tidy({ a: { ...text, minLength: 2, maxLength: 1 } }) }, ["/a impossible error"]],
  ["an enum of another type", { schema: tidy({ a: { ...text, enum: [1, "2"] } }) }, ["/a impossible error"]],
  ["a Python type", { schema: { type: "dict" } }, [" unusable error"]],
])("%j", (_, subject, expected) => {
  const advice = lint({ kind: "tool", ...subject });
  expect(advice.map((one) => `${one.path} ${one.rule}${one.severity === "error" ? " error" : ""}`)).toEqual(expected);
});
