import type { Violation } from "@toolglass/core/facts";
import { type Json, MAX_DEPTH } from "@toolglass/core/json";
import { LRUCache } from "lru-cache";

export const MESSAGE_LENGTH = 300;
const CAUSE_LENGTH = 160;
const MOST_ECHOES = 50;

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}";
const DAY = "\\d\\d?(?:st|nd|rd|th)?";

const VARYING: [RegExp, string][] = [
  [/\[redacted:\w+:\w+\]/g, "<redacted>"],
  [/\bhttps?:\/\/[^\s"']+/g, "<url>"],
  [/[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w/g, "<email>"],
  [/\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?|\b\d\d?\/\d\d?\/\d{2,4}\b/g, "<date>"],
  [new RegExp(`\\b(?:[MTWFS][a-z]{2,8}, )?(?:${MONTH} ${DAY}|${DAY} ${MONTH})(?:,? \\d{4})?\\b`, "g"), "<date>"],
  [/\b\d+(?:[.,]\d+)*(?=(?:ms|s|[kKMG]?B)\b)/g, "<n>"],
  [/#?\b(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[A-Za-z])[A-Za-z\d][\w-]+/g, "<id>"],
  [/(?:#|\B-)?\d+(?:[.,-]\d+)*/g, "<n>"],
  [/\s+/g, " "],
  // A list is the same cause at any length.
  [/(["']?<\w+>["']?)(?:, ?["']?<\w+>["']?)+/g, "$1"],
];

const masked = (text: string) => VARYING.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text);

const WORDING = /["'](?:error|code|type|reason|message|detail)["']\s*:\s*(?:"((?:[^"\\]|\\.)+)|'([^']+))/g;

/** Of an error that is JSON, the fields that say what went wrong. The rest tends to repeat the request. */
function wordingOf(message: string): string {
  if (!/^\s*[{[]/.test(message)) return message;
  const said = Array.from(message.matchAll(WORDING), ([, double, single]) => double ?? single);
  return said.join(": ").replace(/\\(["/\\])/g, "$1") || message;
}

const causes = new LRUCache<string, string>({
  max: 5000,
  memoMethod: (text) => masked(text).trim().slice(0, CAUSE_LENGTH).toWellFormed(),
});

function collectEchoes(value: Json | undefined, message: string, found: Set<string>, depth = 0): void {
  if (typeof value === "string" && value.trim() && message.includes(value)) found.add(value);
  if (typeof value !== "object" || value === null || depth >= MAX_DEPTH) return;
  for (const member of Object.values(value))
    if (found.size < MOST_ECHOES) collectEchoes(member, message, found, depth + 1);
}

/** Names and paths have no shape to mask them by, but an error that repeats an argument gives them away. */
function withoutEchoes(message: string, args: Json | undefined): string {
  const echoes = new Set<string>();
  collectEchoes(args, message, echoes);
  let rest = message;
  for (const echo of [...echoes].sort((a, b) => b.length - a.length)) {
    if (/^<\w+>$/.test(causes.memo(echo))) continue;
    // A plain word may be the message's own, as "pending" is in "non-pending order". It must be set off.
    const isPlainWord = /^[A-Za-z]?[a-z]*$/.test(echo);
    const [head = "", ...tails] = rest.split(echo);
    rest = tails.reduce((before, after) => {
      const isSetOff = /(?:["'`]|: )$/.test(before) && /^(?:["'`:]|\.?$)/.test(after);
      const isName = !isPlainWord || (/^[A-Z]/.test(echo) && /[^.:] $/.test(before));
      const standsAlone = !/[\w<]$/.test(before) && !/^\w/.test(after);
      return before + (standsAlone && (isSetOff || isName) ? "<id>" : echo) + after;
    }, head);
  }
  // With nothing else left, it was the cause itself.
  return /^(?:error\W*)?<id>\W*$/i.test(rest) ? message : rest;
}

/** A message with its ids, numbers and dates masked, and the call's own arguments, so that like failures share it. */
export const causeOf = (message: string, args?: Json): string =>
  causes.memo(withoutEchoes(wordingOf(message.slice(0, MESSAGE_LENGTH)), args));

/** The first field that broke, and how. The values that the model sent are left out. */
export function causeOfViolations(violations: readonly Violation[]): string | undefined {
  return violations.map(({ path, keyword }) => `${path} ${keyword}`.trim()).sort()[0];
}
