import { asText, isObject, type Json, parseJson } from "./json.ts";
import { printedFields } from "./printed-fields.ts";
import { isPlaceholder } from "./result-errors.ts";

/** Where an error keeps its words, in the order that they read best. */
const TELLING = [
  ...["code", "type", "error", "errors", "error_message", "errorMessage", "message", "msg", "reason", "detail"],
  ...["text", "content", "body", "stderr"],
];
const MOST_WORDS = 8;
const DEEPEST = 4;
const BLOB = /(?:data:[\w/+.-]{1,60};base64,)?(?:\[blob:\w+:\d+\]|(?<![\w+/])[A-Za-z\d+/]{200}[A-Za-z\d+/]*={0,2})/g;
const mayHoldBlob = (text: string) => text.length >= 200 || text.includes("[blob:");

function collect(value: Json | undefined, words: Set<string>, path: string[]): void {
  if (words.size >= MOST_WORDS || path.length > DEEPEST) return;
  if (Array.isArray(value)) {
    for (const item of value) collect(item, words, [...path, "*"]);
  } else if (isObject(value)) {
    const status = value.statusCode ?? value.status_code ?? value.status;
    if (typeof status === "number" && status >= 400) words.add(`status ${status}`);
    // Outside an error, `type` names the kind of a content block.
    const isInError = path.some((key) => key.startsWith("error"));
    for (const key of TELLING)
      if (key in value && (key !== "type" || isInError)) collect(value[key], words, [...path, key]);
  } else if (value !== true && !isPlaceholder(value)) {
    words.add(typeof value === "number" ? `code ${value}` : String(value));
  }
}

/** A list as JSON or as Python prints it. */
const listIn = (text: string) => parseJson(text) ?? printedFields(`{"list": ${text}}`)?.list;

/** What an error says: the words of its error fields and text blocks, without the images and data around them. */
export function errorWordsOf(content: Json): string {
  const words = new Set<string>();
  if (typeof content !== "string") collect(content, words, []);
  else collect(/^\s*\[\s*\{/.test(content) ? listIn(content) : printedFields(content), words, []);
  const text = words.size > 0 ? [...words].join(": ") : asText(content);
  return (mayHoldBlob(text) ? text.replace(BLOB, "") : text).trim();
}
