import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { stringOf } from "@toolglass/core/json-readers";
import type { SchemaKind } from "@toolglass/core/outcomes";
import { CONSTRAINTS } from "@toolglass/schemas/keywords";
import type { Described } from "@toolglass/schemas/lint";
import { parse as parseYaml } from "yaml";
import { STDIN } from "../files/source.ts";

export interface Entry extends Described {
  name?: string;
  /** Known only from a wrapper. */
  kind?: SchemaKind;
}

const TOOL_KEYS = ["parameters", "input_schema", "inputSchema", "parametersJsonSchema"];
const OUTPUT_KEYS = ["schema", "responseJsonSchema", "responseSchema"];
/** What the providers' requests and MCP's `tools/list` wrap those in. */
const WRAPPERS = [
  ...["tools", "function", "functions", "functionDeclarations", "function_declarations", "toolSpec", "result"],
  ...["response_format", "json_schema", "text", "format", "output_config", "generationConfig"],
];
const WRAPPER_TYPES: unknown[] = ["function", "custom", "json_schema", "json_object", "text"];

const isSchema = (value: JsonObject) =>
  !WRAPPER_TYPES.includes(value.type) && Object.keys(value).some((key) => key === "$schema" || CONSTRAINTS.has(key));

function entriesIn(value: Json | undefined, wrapped: boolean): Entry[] {
  if (Array.isArray(value)) return value.flatMap((item) => entriesIn(item, true));
  if (!isObject(value)) return [];
  const named = { name: stringOf(value.name), description: stringOf(value.description) };
  const [tool, output] = [TOOL_KEYS, OUTPUT_KEYS].map((keys) => keys.map((key) => value[key]).find(isObject));
  // Bedrock keeps a tool's schema one level further down.
  if (tool) return [{ ...named, kind: "tool", schema: isObject(tool.json) ? tool.json : tool }];
  if (output) return [{ ...named, kind: "output", schema: output }];
  if (!wrapped && isSchema(value)) return [{ name: stringOf(value.title), schema: value }];
  const inner = WRAPPERS.flatMap((key) => entriesIn(value[key], true));
  const takesNothing = inner.length === 0 && wrapped && named.name && !isSchema(value);
  return takesNothing ? [{ ...named, kind: "tool", schema: { type: "object", properties: {} } }] : inner;
}

/** The schemas in a file. There is at least one. */
export async function readSchemas(file: string): Promise<[Entry, ...Entry[]]> {
  try {
    const bytes = file === STDIN ? await buffer(process.stdin) : await readFile(file);
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    // YAML would read a comment in JSON as part of a key, so what looks like JSON must be JSON.
    const isJson = /\.jsonc?$/i.test(file) || (!/\.ya?ml$/i.test(file) && /^\s*[{[/]/.test(text));
    const [first, ...rest] = entriesIn(isJson ? JSON.parse(text) : parseYaml(text, { merge: true }), false);
    if (!first) throw new Error("found no JSON Schema, tool or response format in it");
    return [first, ...rest];
  } catch (error) {
    throw new Error(`${file === STDIN ? "standard input" : file}: ${(error as Error).message}`);
  }
}

/** The only schema in a file, or the one named `id`. */
export async function readSchema(file: string, id: string | undefined): Promise<Entry> {
  const entries = await readSchemas(file);
  const entry = entries.length === 1 ? entries[0] : entries.find(({ name }) => name === id);
  if (!entry) throw new Error(`${file} holds ${entries.map(({ name }) => name).join(", ")}. Pick one with --id`);
  return entry;
}
