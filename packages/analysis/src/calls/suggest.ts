import { distance } from "fastest-levenshtein";

const READS = new Set(
  "get list search find read fetch lookup look view show display check query retrieve describe load count".split(" "),
);
const WRITES = new Set(
  "set put post create add update edit modify delete remove cancel send write book buy sell place pay refund reset lock unlock".split(
    " ",
  ),
);

const MAX_NAME_LENGTH = 200;

/** The words of a name, without the template tokens and brackets that models leak into it. */
const wordsOf = (name: string) =>
  name
    .replace(/^(?:<\|[^|]*\|>)+/, "")
    .replace(/(?:<\||[({[<]).*$/s, "")
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

const verbOf = (words: readonly string[]) => words.find((word) => READS.has(word) || WRITES.has(word));

const withoutNamespace = (name: string) => name.split(/__|[.:/=]/).at(-1) ?? name;

const NAMESPACES = /^(?:functions?|tools?|api|defaultapi|mcp)/;

/** Lower is closer; `undefined` is not close. */
function remoteness(invented: string, real: string): number | undefined {
  const [ours, theirs] = [wordsOf(invented), wordsOf(real)];
  const [a, b] = [ours.join(""), theirs.join("")];
  if (a === "" || b === "") return undefined;
  if (a === b) return 0;
  const [bareA, bareB] = [wordsOf(withoutNamespace(invented)).join(""), wordsOf(withoutNamespace(real)).join("")];
  if (bareA === bareB || a.replace(NAMESPACES, "") === b) return 0.25;
  if (ours.toSorted().join() === theirs.toSorted().join()) return 0.5;

  const [verb, realVerb] = [verbOf(ours), verbOf(theirs)];
  const bothRead = READS.has(verb ?? "") && READS.has(realVerb ?? "");
  const rest = (words: string[], without: string | undefined) => words.filter((word) => word !== without).join("");
  if (bothRead && rest(ours, verb) !== "" && rest(ours, verb) === rest(theirs, realVerb)) return 2.5;
  // One letter can turn a read into a write, or an action into its opposite.
  if (verb && realVerb && verb !== realVerb) return undefined;
  if (`un${bareA}` === bareB || `un${bareB}` === bareA) return undefined;
  const edits = distance(bareA, bareB);
  const shorter = Math.min(bareA.length, bareB.length);
  const isTransposed = [...bareA].sort().join("") === [...bareB].sort().join("");
  const allowed = shorter < 4 ? 0 : shorter < 9 && !isTransposed ? 1 : 2;
  return edits <= allowed ? edits : undefined;
}

/** The real tool that an invented name was most likely meant to be, when exactly one is close. */
export function suggest(invented: string, offered: Iterable<string>): string | undefined {
  if (invented.length > MAX_NAME_LENGTH) return undefined;
  let best: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const real of offered) {
    const score = real === invented || real.length > MAX_NAME_LENGTH ? undefined : remoteness(invented, real);
    if (score === undefined || score > least) continue;
    best = score === least ? undefined : real;
    least = score;
  }
  return best;
}
