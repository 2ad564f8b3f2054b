import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";

// The one fingerprint of system prompts, for the SDK, the proxy and the collector. Changing a pattern renames versions.
// Every repeat is bounded or cannot restart within its own match, so time is linear in the prompt.

/** A system prompt without what varies by request. */
export interface PromptVersion {
  version: string;
  template: string;
}

const HOLE = "<…>";
const anyOf = (...patterns: string[]) => `(?:${patterns.join("|")})`;

const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\\.?";
const WEEKDAY = "(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const ZONE = "(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}T)\\b)?(?: ?[+-]\\d\\d:?\\d\\d)?(?: \\([A-Z][A-Za-z ]{2,40} Time\\))?";
const CLOCK = `\\d{1,2}:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?(?:\\s?[AaPp][Mm]\\b)?${ZONE}`;
const DATE = anyOf(
  "\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?",
  "\\d\\d?/\\d\\d?/\\d{2,4}",
  "\\d\\d?[-.]\\d\\d?[-.]\\d{4}",
  "\\d{4}年\\d\\d?月\\d\\d?日",
  `${DAY}\\.? (?:of )?\\p{L}{3,10}\\.?,? 20\\d\\d`,
  `${DAY} (?:of )?${MONTH}(?!\\p{L})`,
  `${MONTH} {1,2}(?:\\d{4}|${DAY}(?:,? \\d{4})?)\\b`,
);
const TIMES = new RegExp(`\\b${anyOf(`(?:${WEEKDAY},? )?${DATE}(?:(?:T|,? |,? at )${CLOCK})?`, CLOCK)}`, "gu");
const TODAY = new RegExp(`(?<=\\b(?:[Tt]oday is|[Ii]t is|[Ii]t's) )${WEEKDAY}\\b`, "g");

/** What holds a user's own data, or the day's, by the name of its tag. */
const BLOCKS =
  /<(documents?|env|memory|memories|search_results|retrieved_(?:context|documents)|(?:user|customer)_(?:info|profile|data))(?: [^<>]{0,200})?>(?:(?!<\1\b)[\s\S])*?<\/\1>/g;
const MARKS = /\[(?:redacted|blob):[\w:]{1,80}\]/g;
const WORDS = /[\w@.+%-]+/g;

const PERSON = "(?:user|customer|client|patient|caller|member|guest|student|employee|visitor|account|company|tenant)";
const TRAIT = "(?:(?:first|last|full|display)?[ _]?name|id|e-?mail|phone|location|city|locale|time ?zone)";
/** `Name: …`, `"user_id": …` or `Current date: …`, to the end of the value. */
const LABELLED = new RegExp(
  `\\b(${anyOf(
    `(?:${PERSON}|session|request|conversation|order|ticket)(?:'s)?[ _]?${TRAIT}`,
    '(?<=(?:^|[.,;|{(*-]) {0,8}["*]{0,2})(?:(?:first|last|full)[ _]?)?name',
    "(?:current|today's|local)[ _](?:date|time|day|datetime)",
    "working directory|time ?zone",
  )}["*]{0,2} ?[:=][ "*]{0,4})(?:[^,;|"}).]|\\.(?=\\S)){1,100}`,
  "gi",
);
const CAPITAL = "\\p{Lu}[\\p{L}\\p{M}'’-]{0,30}";
const NAME = `(?:(?:Mrs?|Ms|Dr)\\.? )?${CAPITAL}(?: (?:(?:van|von|der?|da|del|bin|al) ){0,2}(?:\\p{Lu}\\. )?${CAPITAL}){0,3}`;
const BEFORE_NAME = anyOf(
  "(?<![Yy]our )name is",
  "helping|assisting|serving|(?:talking|speaking|chatting) (?:to|with)|(?:logged|signed) in as",
  `(?:[Aa]ddress|[Gg]reet) (?:them|him|her|the ${PERSON}) as`,
  `(?:${PERSON}|User|Customer|Client|Patient|Caller)(?: is| named| called|:|,)?`,
);
const NAMES = new RegExp(`\\b(${BEFORE_NAME} ["*]{0,2})${NAME}`, "gu");

const THING = anyOf(PERSON, "order|ticket|session|request|id");
const PREFIXED_NUMBER = new RegExp(`^${THING}[_-]?\\d+$`, "i");
const NUMBERED = new RegExp(`(#|\\b${THING}[ :_-]{1,2})\\d[\\w-]*`, "gi");

/** An address, a long number, or letters and digits mixed. Short and round numbers are limits, which someone chose. */
function isId(word: string): boolean {
  if (/\w@\w/.test(word) || PREFIXED_NUMBER.test(word)) return true;
  const digits = word.replace(/\D/g, "").length;
  if (digits === 0) return /^[a-f]{8,}$/.test(word) || /^[a-z]{2,8}_(?=.*[a-z])(?=.+[A-Z])[A-Za-z]{8,}$/.test(word);
  if (!/[a-z]/i.test(word)) return digits >= 4 && !/^\d{1,3}00$|^\d{1,4}000$/.test(word);
  return (
    digits >= 3 ||
    /^(?:[A-Z]{1,5}|[a-z])[-_]\d+$/.test(word) ||
    /(?=[a-z]{0,30}\d[a-z\d]{0,30}[a-z])[a-z\d]{8}|^[a-f\d]{7,}$/i.test(word)
  );
}

function withoutId(word: string): string {
  let end = word.length;
  while (word[end - 1] === ".") end--;
  return end <= 300 && isId(word.slice(0, end)) ? HOLE + word.slice(end) : word;
}

const maskLine = (line: string): string =>
  line
    .replace(MARKS, HOLE)
    .replace(TIMES, HOLE)
    .replace(TODAY, HOLE)
    .replace(WORDS, withoutId)
    .replace(NUMBERED, `$1${HOLE}`)
    .replace(NAMES, `$1${HOLE}`)
    .replace(LABELLED, `$1${HOLE}`)
    .replace(/\s+/g, " ")
    .trim();

const BYTES_KEPT = 4 * 2 ** 20;
const sized = { maxSize: BYTES_KEPT, sizeCalculation: (_: unknown, key: string) => 4 * key.length + 200 };
const versions = new LRUCache<string, PromptVersion>(sized);
/** A prompt that holds the time is new on each request, and all its other lines are not. */
const lines = new LRUCache<string, string>(sized);

function maskedLine(line: string): string {
  const known = lines.get(line);
  if (known !== undefined) return known;
  // A copy, since a part of a text keeps the whole of it in memory.
  const own = structuredClone(line);
  const masked = maskLine(own);
  lines.set(own, masked);
  return masked;
}

/** Nothing for a blank prompt. Prompts that differ only in dates, times, ids, names and spacing have one version. */
export function promptVersionOf(prompt: string): PromptVersion | undefined {
  if (prompt !== last.prompt) last = { prompt, version: lookUp(prompt) };
  return last.version;
}

/** The calls of a run mostly share one text, which a look-up would compare in full each time. */
let last: { prompt: string; version?: PromptVersion } = { prompt: "" };

function lookUp(prompt: string): PromptVersion | undefined {
  const known = versions.get(prompt);
  if (known) return known;
  const template = prompt.replace(BLOCKS, `<$1>${HOLE}</$1>`).split("\n").map(maskedLine).filter(Boolean).join("\n");
  if (!template) return undefined;
  const found = { version: hash("sha256", template.replaceAll("\n", " ")).slice(0, 12), template };
  versions.set(prompt, found);
  return found;
}
