import type { ToolSet } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import type { Attributes } from "../../otlp/attributes.ts";
import { asPartial, internedTools } from "./tools.ts";
import { markIfCut } from "./values.ts";

const MAX_SEGMENTS = 10;
const INDEX = /^\d{1,9}$/;
/** OpenInference names each list item's type in its keys. */
const TYPE_NAMES = new Set(["message", "tool_call", "message_content", "tool"]);

/** An object whose keys are all indexes becomes a list. Its keys are in ascending order, as JavaScript keeps them. */
function withLists(node: Json | undefined): Json {
  if (!isObject(node)) return node ?? null;
  const keys = Object.keys(node);
  if (keys.length > 0 && keys.every((key) => INDEX.test(key))) return keys.map((key) => withLists(node[key]));
  for (const key of keys) node[key] = withLists(node[key]);
  return node;
}

function unflatten(attributes: Attributes, prefix: string): JsonObject {
  const root: JsonObject = Object.create(null);
  for (const key of attributes.keys()) {
    if (!key.startsWith(prefix)) continue;
    const path = key.slice(prefix.length).split(".", MAX_SEGMENTS);
    const leaf = path.pop() ?? "";
    if (!INDEX.test(path[0] ?? "")) continue;
    let node = root;
    for (const segment of path) {
      if (TYPE_NAMES.has(segment)) continue;
      const child = node[segment];
      node = node[segment] = isObject(child) ? child : Object.create(null);
    }
    const value = markIfCut(attributes.value(key));
    // Structured values are shared, and `withLists` changes what it is given.
    node[leaf] = isObject(value) ? JSON.stringify(value) : value;
  }
  return root;
}

/** The list that `PREFIX.0.role`, `PREFIX.1.tool_calls.0.name` and so on spell out. */
export function indexedList(attributes: Attributes, prefix: string): JsonObject[] | undefined {
  const items = Object.values(unflatten(attributes, prefix)).map(withLists).filter(isObject);
  return items.length > 0 ? items : undefined;
}

export function indexedTools(attributes: Attributes, prefix: string): ToolSet | undefined {
  const root = unflatten(attributes, prefix);
  const items = Object.values(root).filter(isObject);
  if (items.length === 0) return undefined;
  const tools = internedTools(items.map((item) => item.json_schema ?? item));
  const isWhole = items.every((item, index) => root[index] !== undefined && (item.json_schema ?? item.name));
  return isWhole ? tools : asPartial(tools);
}
