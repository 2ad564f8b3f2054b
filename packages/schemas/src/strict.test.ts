import { expect, test } from "vitest";
import { closed } from "./strict.ts";
import { validate } from "./validate.ts";

const person = { type: "object", properties: { name: { type: "string" }, role: { type: "string" } } };
const admin = { properties: { role: { const: "admin" } }, required: ["role"] };
const ADA = { name: "Ada", role: "admin" };

test.for([
  ["not", { ...person, not: admin }, ADA],
  ["contains", { type: "array", items: person, contains: admin }, [ADA]],
  ["if", { anyOf: [person], if: admin, else: false }, ADA],
] as const)("closing a schema keeps its verdict under %s, which looks at only some keys", ([, schema, value]: any) =>
  expect(validate(closed(schema), value)).toEqual(validate(schema, value)),
);
