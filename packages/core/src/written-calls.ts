import { isObject, type JsonObject } from "./json.ts";
import { isObscured } from "./marks.ts";

// A model whose server does not parse its template, or that has lost the habit, writes its call into the reply's text.

const READ_CHARACTERS = 20_000;
const LONGEST_ARGUMENTS = 2000;
const MOST_CANDIDATES = 50;

const NAME = String.raw`(?:(?:functions|default_api|tools)\.)?([A-Za-z_][\w.-]{0,63})`;
const ARGUMENTS_KEY = String.raw`["'](?:arguments|parameters|args|input|action_input|tool_input)["']\s{0,9}:\s{0,9}`;

/** Each ends where the arguments begin. */
const MARKUP = new RegExp(
  [
    String.raw`["'](?:name|tool|tool_name|function|action|recipient_name)["']\s{0,9}:\s{0,9}["']${NAME}["']\s{0,9},\s{0,40}${ARGUMENTS_KEY}`,
    String.raw`<(?:function|tool|(?:\w{1,9}:)?invoke)(?:=|\s{1,9}name=)["']?${NAME}["']?>?`,
    String.raw`(?:<tool_call>|<tool_name>|\[TOOL_CALLS\]|<｜tool▁sep｜>|<\|tool_call_begin\|>|<\|python_tag\|>|\bto=(?=functions\.))\s{0,9}${NAME}`,
    String.raw`^Action: {0,9}${NAME}\s{1,9}Action Input:`,
  ].join("|"),
  "gm",
);
/** Hermes-style templates may put the arguments first. */
const NAME_LAST = new RegExp(String.raw`\}\s{0,9},\s{0,40}"name"\s{0,9}:\s{0,9}"${NAME}"\s{0,9}\}`, "g");
const CODE = new RegExp(String.raw`(?<![\w.$-])${NAME}(?=\()`, "g");

/** What each of those needs, which prose seldom has and which is many times quicker to look for. */
export const HINTS = new Map([
  [MARKUP, /["']\s{0,9}:|<|\[T|=f|n Input:/],
  [NAME_LAST, /"name"/],
  [CODE, /\((?<=[\w.-].)/],
]);

/** A tool's definition has the same keys as its call. */
const IS_SCHEMA = /^\{\s*["'](?:type["']\s*:\s*["'](?:object|dict)|properties)["']/;
const KEYWORD_ARGUMENT = /^\(\s*(?:\{\s*)?["']?(\w+)["']?\s*[=:]\s*(?:["'[{\d-]|[Tt]rue|[Ff]alse|None|null)/;
/** The line defines a function, or is part of a program. */
const IN_A_PROGRAM = /(?:\b(?:def|function|fn|func|return|await|import)|[^=!<>]=|=>)\s*$/;

/** Up to the bracket that closes the first one, or to the end of the markup. */
function argumentsAt(text: string, from: number): string {
  const rest = text.slice(from, from + LONGEST_ARGUMENTS).trimStart();
  if (!/^[([{]/.test(rest)) return rest.split(/<\/(?:function|(?:\w+:)?invoke|tool_call)>|\n\n/)[0] ?? "";
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/"(?:\\.|[^"\\])*"|[()[\]{}]/g)) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token) && --depth === 0) return rest.slice(0, index + 1);
  }
  return rest;
}

/** `search(limit=5)` counts anywhere. `search()` and `search("x")` are also how prose speaks of a tool, so they must be all. */
function isCodeCall(text: string, start: number, end: number, written: string, schema: JsonObject | undefined) {
  const before = text.slice(Math.max(0, start - 40), start);
  if (IN_A_PROGRAM.test(before.slice(before.lastIndexOf("\n") + 1))) return false;
  const key = KEYWORD_ARGUMENT.exec(written)?.[1];
  if (key !== undefined && (!isObject(schema?.properties) || Object.hasOwn(schema.properties, key))) return true;
  const around = text.slice(0, start) + text.slice(end + written.length);
  return /^\(\s*[)"'\d{]/.test(written) && around.replace(/```\w*|print\(|[\s`[\]);]/g, "") === "";
}

const wordsOf = (text: string) =>
  text
    .replace(/<\/?[\w:]+|\bname=|\\[nrt"]/g, " ")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** The words of a call's arguments. `undefined` when those are not visible, or not whole, and so may hold any. */
export type SentWords = ReadonlySet<string> | undefined;

export const sentWordsOf = (sent: string | undefined): SentWords =>
  sent === undefined || isObscured(sent) ? undefined : new Set(wordsOf(sent));

export const mayHoldAll = (sent: SentWords, words: readonly string[]): boolean =>
  !sent || words.every((word) => sent.has(word));

export interface Setting {
  /** The tool of this name, if it is on offer. */
  offered(name: string): { schema?: JsonObject } | undefined;
  /** Whether a call of this tool was really made whose arguments `mayHoldAll` of the words. */
  wasMade(name: string, words: readonly string[]): boolean;
}

/** The offered tool whose call the text holds, other than to repeat one that was made. */
export function toolCalledInText(reply: string, setting: Setting): string | undefined {
  const text = reply.slice(0, READ_CHARACTERS);
  let left = MOST_CANDIDATES;
  for (const [pattern, hint] of HINTS) {
    if (!hint.test(text)) continue;
    for (const match of text.matchAll(pattern)) {
      const name = match.slice(1).find(Boolean) ?? "";
      const tool = setting.offered(name);
      if (!tool) continue;
      if (left-- === 0) return undefined;
      const end = match.index + match[0].length;
      const start = pattern === NAME_LAST ? text.lastIndexOf('"arguments"', match.index) : end;
      if (start < 0) continue;
      const written = argumentsAt(text, pattern === NAME_LAST ? text.indexOf(":", start) + 1 : end);
      const isCall =
        pattern === CODE ? isCodeCall(text, match.index, end, written, tool.schema) : !IS_SCHEMA.test(written);
      if (!isCall) continue;
      const words = wordsOf(written).filter((word) => word !== "none");
      if (!setting.wasMade(name, words)) return name;
    }
  }
  return undefined;
}
