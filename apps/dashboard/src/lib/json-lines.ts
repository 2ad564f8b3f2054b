import type { Violation } from "@toolglass/core/facts";
import { isObject, MAX_DEPTH } from "@toolglass/core/json";
import { escapeKey, unescapeKey } from "@toolglass/core/pointer";

export interface JsonLine {
  id: number;
  depth: number;
  key?: string;
  text: string;
  /** `missing` is a required key that the value lacks. */
  kind: "string" | "literal" | "bracket" | "missing";
  comma: boolean;
  marks: Violation[];
}

/** Parses for display: a long id keeps all its digits, as a BigInt. `undefined` when the text is not JSON. */
export function parseExact(text: string, { sortKeys = false } = {}): unknown {
  try {
    return JSON.parse(text, (_, value, { source = "" }: { source?: string } = {}) => {
      if (typeof value === "number" && /^-?\d{16,400}$/.test(source)) return BigInt(source);
      return sortKeys && isObject(value)
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value;
    });
  } catch {
    return undefined;
  }
}

const parentOf = (pointer: string) => pointer.slice(0, Math.max(0, pointer.lastIndexOf("/")));

/** A value as pretty-printed lines, each with the violations at its place. Those that fit nowhere go on the first. */
export function jsonLines(root: unknown, violations: readonly Violation[] = []): JsonLine[] {
  const lines: JsonLine[] = [];
  const unplaced = new Set(violations);
  const add = (line: Omit<JsonLine, "id">) => {
    for (const mark of line.marks) unplaced.delete(mark);
    lines.push({ ...line, id: lines.length });
  };
  const place = (mark: Violation) => mark.pointer ?? mark.path;

  function visit(value: unknown, pointer: string, path: string, depth: number, comma: boolean, key?: string) {
    const marks = violations.filter((mark) => place(mark) === (mark.pointer === undefined ? path : pointer));
    if (typeof value !== "object" || value === null) {
      const kind = typeof value === "string" ? "string" : "literal";
      return add({ depth, key, text: kind === "string" ? JSON.stringify(value) : String(value), kind, comma, marks });
    }
    const isList = Array.isArray(value);
    const [open, close] = isList ? ["[", "]"] : ["{", "}"];
    const members = Object.entries(value);
    const missing = violations
      .filter((mark) => mark.keyword === "required" && parentOf(place(mark)) === pointer)
      .map((mark) => ({ mark, name: unescapeKey(place(mark).slice(pointer.length + 1)) }))
      .filter(({ name }) => !Object.hasOwn(value, name));
    if (depth >= MAX_DEPTH || members.length + missing.length === 0)
      return add({ depth, key, text: `${open}${members.length ? "…" : ""}${close}`, kind: "bracket", comma, marks });

    add({ depth, key, text: open, kind: "bracket", comma: false, marks });
    members.forEach(([name, member], index) => {
      const step = escapeKey(name);
      const more = index < members.length - 1;
      visit(member, `${pointer}/${step}`, `${path}/${isList ? "*" : step}`, depth + 1, more, isList ? undefined : name);
    });
    for (const { mark, name } of missing)
      add({ depth: depth + 1, key: name, text: "missing", kind: "missing", comma: false, marks: [mark] });
    add({ depth, text: close, kind: "bracket", comma, marks: [] });
  }

  visit(root, "", "", 0, false);
  lines[0]?.marks.push(...unplaced);
  return lines;
}

export const lineText = ({ depth, key, text, comma }: JsonLine): string =>
  `${"  ".repeat(depth)}${key === undefined ? "" : `${JSON.stringify(key)}: `}${text}${comma ? "," : ""}`;
