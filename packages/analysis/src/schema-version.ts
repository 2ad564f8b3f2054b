import type { OutputContract, ToolDefinition, ToolSet } from "@toolglass/core/facts";
import { isObject, isShallow, type Json, type JsonObject } from "@toolglass/core/json";
import type { SchemaKind } from "@toolglass/core/outcomes";
import { fingerprint, shapeOf } from "@toolglass/schemas/fingerprint";

export interface SchemaVersion {
  kind: SchemaKind;
  id: string;
  version: string;
  /** Both are empty when the schema itself is not visible. */
  fingerprint: string;
  shape: string;
  description: string | undefined;
  schema: JsonObject | undefined;
}

/** Dialects hand over the same object for a repeated definition, so it is hashed once. */
function oncePerObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

const hashesOf = (content: Json) => ({ fingerprint: fingerprint(content), shape: shapeOf(content) });
const showable = (schema: JsonObject | undefined) => (isShallow(schema) ? schema : undefined);
const outputContent = oncePerObject((schema: JsonObject) => ({ ...hashesOf(schema), schema: showable(schema) }));

/** A tool's description is part of what the model is given, so it is part of the version. */
export const toolVersionOf = oncePerObject(({ name, description, schema }: ToolDefinition): SchemaVersion => {
  const hashes = hashesOf({ name, description, schema });
  return { kind: "tool", id: name, version: hashes.fingerprint, ...hashes, description, schema: showable(schema) };
});

export const toolsetFingerprint = oncePerObject((tools: ToolSet): string =>
  fingerprint([...tools.definitions.values()].map((tool) => toolVersionOf(tool).fingerprint).sort()),
);

const STOCK_NAME =
  /^(?:(?:final|structured|json)[_ -]?)?(?:output|response|result|schema|object|json|extract|format)(?:[_ -]?(?:schema|format|model|tool))?$|^final[_ -]?answer$/i;

function idOf({ id, name, schema }: OutputContract): string {
  if (id) return id;
  const named = [name, schema?.title].find((text) => typeof text === "string" && text && !STOCK_NAME.test(text));
  if (typeof named === "string") return named;
  const properties = isObject(schema?.properties) ? Object.keys(schema.properties).sort() : [];
  const stock = name || "output";
  if (properties.length === 0) return stock;
  const listed = properties.join(", ");
  return `${stock} {${listed.length > 80 ? `${listed.slice(0, 60)}… ${fingerprint(properties).slice(0, 6)}` : listed}}`;
}

export function outputVersionOf(contract: OutputContract): SchemaVersion {
  const { schema } = contract;
  const content = schema ? outputContent(schema) : { fingerprint: "", shape: "", schema };
  const version = contract.version ?? (content.fingerprint || "unknown");
  return { kind: "output", id: idOf(contract), version, ...content, description: undefined };
}
