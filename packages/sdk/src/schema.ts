import { isObject, type JsonObject } from "@toolglass/core/json";
import { harmless, warnOnce } from "./harmless.ts";
import type { Schema } from "./types.ts";

interface StandardSchema {
  "~standard"?: { vendor: string; jsonSchema?: { input(options: object): unknown } };
}

const converted = new WeakMap<Schema, JsonObject | undefined>();

function convert(schema: Schema): JsonObject | undefined {
  const standard = (schema as StandardSchema)["~standard"];
  // The model writes the input side. On the output side, a field with a default would be required.
  const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
  const json = harmless(() => JSON.parse(JSON.stringify(standard ? standard.jsonSchema?.input(options) : schema)));
  if (isObject(json)) return json;
  warnOnce("schema", `A ${standard?.vendor ?? "given"} schema gives no JSON Schema, so it is not checked or shown.`);
  return undefined;
}

export function jsonSchemaOf(schema: Schema | undefined): JsonObject | undefined {
  if (!schema || (typeof schema !== "object" && typeof schema !== "function")) return undefined;
  if (!converted.has(schema)) converted.set(schema, convert(schema));
  return converted.get(schema);
}
