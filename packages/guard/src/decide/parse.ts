import { type Json, parseJson } from "@toolglass/core/json";

/**
 * The one JSON value in a reply, inside a code fence or prose. Nothing is repaired and nothing is chosen: a second
 * value or a stray bracket gives `undefined`.
 */
export function findJson(text: string, root: "object" | "array"): Json | undefined {
  const [open, close] = root === "array" ? ["[", "]"] : ["{", "}"];
  const start = text.indexOf(open);
  const end = text.lastIndexOf(close) + 1;
  if (start < 0 || end <= start) return undefined;
  const before = text.slice(0, start).trimEnd();
  const isPartOfMore = before.includes(close) || before.endsWith("[") || before.endsWith('":');
  return isPartOfMore || text.includes(open, end) ? undefined : parseJson(text.slice(start, end));
}
