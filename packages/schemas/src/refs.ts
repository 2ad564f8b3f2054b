import { isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { keysOf, memberOf } from "@toolglass/core/pointer";

/** Within one document, the dynamic references of drafts 2019 and 2020 lead where a plain one does. */
export function refOf(node: JsonObject): string | undefined {
  const ref = node.$ref ?? node.$dynamicRef ?? node.$recursiveRef;
  return typeof ref === "string" ? ref : undefined;
}

/** What a reference leads to within the document. Nothing is ever fetched. */
export function resolveRef(root: JsonObject, ref: string): Json | undefined {
  const [address = "", fragment = ""] = ref.split("#");
  if (fragment && !fragment.startsWith("/")) return namedNodes(root).get(`#${fragment}`);
  const document = address ? namedNodes(root).get(address) : root;
  return keysOf(decoded(fragment)).reduce(memberOf, document);
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

const names = new WeakMap<JsonObject, Map<string, JsonObject>>();

function namedNodes(root: JsonObject): Map<string, JsonObject> {
  const known = names.get(root);
  if (known) return known;
  const found = new Map<string, JsonObject>();
  const visit = (node: Json | undefined, depth: number) => {
    if (typeof node !== "object" || node === null || depth > MAX_DEPTH) return;
    for (const child of Object.values(node)) visit(child, depth + 1);
    if (!isObject(node)) return;
    const id = node.$id ?? node.id;
    const anchor = node.$anchor ?? node.$dynamicAnchor;
    if (typeof id === "string") found.set(id.replace(/#$/, ""), node);
    if (typeof anchor === "string") found.set(`#${anchor}`, node);
  };
  visit(root, 0);
  names.set(root, found);
  return found;
}
