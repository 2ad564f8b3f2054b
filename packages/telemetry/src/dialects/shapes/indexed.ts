import type { ModelFact, ToolSet } from "@toolglass/core/facts";
import { groupBy } from "@toolglass/core/group-by";
import { isObject, type Json, type JsonObject, jsonText } from "@toolglass/core/json";
import type { Attributes } from "../../otlp/attributes.ts";
import type { KeyList } from "../../otlp/key-list.ts";
import { memoised } from "../memo.ts";
import { readMessage, type Turn } from "./messages.ts";
import { replyOf } from "./replies.ts";
import { asPartial, internedTools } from "./tools.ts";
import { markIfCut } from "./values.ts";

const MAX_SEGMENTS = 10;
const LEGACY_CALL = /function_call_(name|arguments)(?:_json)?$/;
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

/** Objects made from this inherit nothing. Unlike those with no prototype at all, they are not hash tables. */
const BARE = Object.create(null);

interface Field {
  key: string;
  /** Within its item. */
  branches: string[];
  leaf: string;
}

const fieldsUnder = memoised((prefix) =>
  memoised((key) => {
    if (!key.startsWith(prefix)) return null;
    const [index = "", ...path] = key
      .slice(prefix.length)
      .replace(LEGACY_CALL, "function_call.$1")
      .split(".", MAX_SEGMENTS);
    const leaf = path.pop();
    if (leaf === undefined || !INDEX.test(index)) return null;
    return { index: Number(index), key, branches: path.filter((segment) => !TYPE_NAMES.has(segment)), leaf };
  }),
);

/** The fields of each item, in the order of their indexes. */
interface Layout {
  items: Field[][];
  /** False when an index is missing. */
  isWhole: boolean;
}

const layoutsUnder = memoised(() => new WeakMap<KeyList, Layout>());

function layoutOf(attributes: Attributes, prefix: string): Layout {
  const known = layoutsUnder(prefix).get(attributes.keyList);
  if (known) return known;
  const fields = Array.from(attributes.keys(), fieldsUnder(prefix)).filter((field) => field !== null);
  const byIndex = [...groupBy(fields, ({ index }) => index)].sort(([a], [b]) => a - b);
  const layout = { items: byIndex.map(([, own]) => own), isWhole: byIndex.every(([index], at) => index === at) };
  layoutsUnder(prefix).set(attributes.keyList, layout);
  return layout;
}

interface Item<Whole = Json> {
  fields: Field[];
  values: (Json | undefined)[];
  json: Whole;
  message?: Turn;
}

function unflatten(fields: Field[], values: Item["values"]): Item {
  const root: JsonObject = Object.create(BARE);
  fields.forEach(({ branches, leaf }, at) => {
    let node = root;
    for (const segment of branches) {
      const child = node[segment];
      node = node[segment] = isObject(child) ? child : Object.create(BARE);
    }
    const value = markIfCut(values[at]);
    // Structured values are shared, and `withLists` changes what it is given.
    node[leaf] = isObject(value) ? jsonText(value) : value;
  });
  return { fields, values, json: withLists(root), message: undefined };
}

/** The list that was last read under each prefix. A turn repeats the tools and the history of the one before it. */
const latestUnder = memoised((): { items: Item[]; tools?: ToolSet } => ({ items: [], tools: undefined }));

const isAlike = (item: Item, fields: Field[], values: Item["values"]) =>
  item.fields.length === fields.length &&
  fields.every((field, at) => field === item.fields[at] && values[at] === item.values[at]);

/** The list that `PREFIX.0.role`, `PREFIX.1.tool_calls.0.name` and so on spell out. */
function indexedList(attributes: Attributes, prefix: string) {
  const [layout, latest] = [layoutOf(attributes, prefix), latestUnder(prefix)];
  const all = layout.items.map((fields, at) => {
    const [values, earlier] = [fields.map(({ key }) => attributes.value(key)), latest.items[at]];
    return earlier && isAlike(earlier, fields, values) ? earlier : unflatten(fields, values);
  });
  const items = all.filter((item): item is Item<JsonObject> => isObject(item.json));
  if (items.length === 0) return undefined;
  if (all.length !== latest.items.length || all.some((item, at) => item !== latest.items[at]))
    Object.assign(latest, { items: all, tools: undefined });
  return { items, isWhole: layout.isWhole && items.length === all.length, latest };
}

export function indexedTools(attributes: Attributes, prefix: string): ToolSet | undefined {
  const list = indexedList(attributes, prefix);
  if (!list) return undefined;
  const { items, isWhole, latest } = list;
  latest.tools ??= internedTools(items.map(({ json }) => json.json_schema ?? json));
  return isWhole && items.every(({ json }) => json.json_schema ?? json.name) ? latest.tools : asPartial(latest.tools);
}

export function fillIndexedInput(model: ModelFact, attributes: Attributes, prefix: string): void {
  const list = model.input ? undefined : indexedList(attributes, prefix);
  if (!list) return;
  model.input = list.items.map((item) => {
    item.message ??= readMessage(item.json);
    return item.message;
  });
  if (!list.isWhole) model.sawMore = true;
}

export function indexedReply(attributes: Attributes, prefix: string, choices?: number): Turn | undefined {
  const turns = indexedList(attributes, prefix)?.items.map(({ json }) => readMessage({ role: "assistant", ...json }));
  return replyOf(turns, choices);
}
