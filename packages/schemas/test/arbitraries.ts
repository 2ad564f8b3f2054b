import fc from "fast-check";

// Few names and small numbers, so that random values often pass random schemas.
const name = fc.constantFrom("a", "b", "c");
const scalar = fc.constantFrom<any>(null, true, 0, 1, 2, 1.5, "", "a", "ab");
const small = fc.nat(2);
const type = fc.constantFrom("string", "integer", "number", "null", "boolean", "object", "array");

export const { value } = fc.letrec<{ value: any }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(name, tie("value"), { noNullPrototype: true }),
  ),
}));

const plain = fc.oneof(
  fc.record({ type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 3 })) }),
  fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 5 }) }),
  fc.record({ const: scalar }),
  fc.record({ required: fc.uniqueArray(name, { maxLength: 2 }) }),
  fc.record({ description: name }),
  fc.constantFrom<any>({ uniqueItems: true }, { pattern: "b" }, { multipleOf: 2 }, { dependentRequired: { a: ["b"] } }),
  fc
    .tuple(fc.constantFrom("minimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxProperties"), small)
    .map(([keyword, bound]) => ({ [keyword]: bound })),
);

const holding = (keywords: string[], content: fc.Arbitrary<any>) =>
  fc.tuple(fc.constantFrom(...keywords), content).map(([keyword, held]) => ({ [keyword]: held }));

/** Schemas in draft 2020, with any further keywords that `extra` gives. */
export function schemas(extra: fc.Arbitrary<any> = plain) {
  const merged = (keyword: fc.Arbitrary<any>) =>
    fc.array(keyword, { maxLength: 3 }).map((parts) => Object.assign({}, ...parts));
  const level = (child: fc.Arbitrary<any>) => {
    const any = fc.oneof({ weight: 5, arbitrary: child }, { weight: 1, arbitrary: fc.boolean() });
    const member = fc.oneof({ weight: 6, arbitrary: any }, { weight: 1, arbitrary: fc.constant({ $ref: "#" }) });
    return merged(
      fc.oneof(
        plain,
        extra,
        holding(
          ["properties", "properties", "patternProperties"],
          fc.dictionary(name, member, { noNullPrototype: true }),
        ),
        holding(["items", "additionalProperties"], member),
        holding(["not", "if", "then", "else", "contains", "propertyNames"], any),
        holding(["anyOf", "oneOf", "allOf", "prefixItems"], fc.array(any, { minLength: 1, maxLength: 3 })),
      ),
    );
  };
  return level(level(merged(fc.oneof(plain, extra))));
}

/** A schema, and a copy in which one node gained, lost or changed a few keywords. */
export const edited = (schema: fc.Arbitrary<any>) =>
  fc.tuple(schema, schema, fc.nat(), fc.nat(3)).map(([before, patch, where, dropped]) => {
    const after = JSON.parse(JSON.stringify(before));
    const nodes = [after];
    for (const node of nodes) {
      const maps = [node.properties, node.patternProperties].flatMap((map) => Object.values(map ?? {}));
      const held = Object.entries(node).filter(
        ([key]) => !/^(properties|patternProperties|dependentRequired)$/.test(key),
      );
      nodes.push(
        ...[...maps, ...held.flatMap(([, child]) => child)].filter((child) => child && typeof child === "object"),
      );
    }
    const node = nodes[where % nodes.length];
    delete node[Object.keys(node)[dropped] ?? ""];
    if (dropped % 2) Object.assign(node, Object.fromEntries(Object.entries(patch).slice(0, 1)));
    return [before, after];
  });
