import { fieldAt, holdsNothing, maskFields, namesEndingIn } from "./redaction/fields.ts";
import { isSecretKey, isSecretValue, SECRET_ENDINGS } from "./redaction/secret-names.ts";
import { matchAt, SPACE } from "./redaction/values.ts";

export { isSecretKey };

// Each pattern starts with a literal and has no nested repetition, so a scan takes linear time. None matches a quote or
// half an escape, so masking inside JSON text leaves it JSON. A look-behind keeps the label and masks only the secret.
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt])`;
const PATTERNS = [
  String.raw`${START}sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}`,
  `${START}(?:[sr]k_(?:live|test)_|gsk_|xai-|pplx-|hf_|r8_|gh[pousr]_|npm_|whsec_)[A-Za-z0-9]{20,}`,
  String.raw`${START}(?:github_pat_|glpat-|lsv2_|xox[abeprs]-|ya29\.|AIza)[\w-]{20,}`,
  String.raw`${START}A[KS]IA[A-Z0-9]{16}\b`,
  String.raw`${START}eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}`,
  String.raw`(?<=(?:[Bb]earer|BEARER) )(?=[\w.~+/-]{0,200}\d|[\w.~+/-]{24})[\w.~+/-]{12,}=*`,
  String.raw`(?<=:\\{0,7}/\\{0,7}/[^\s:/?#@"\\\[]{0,128}:)(?!\[redacted:)[^\s/"\\]{1,256}(?=@[\w[])`,
  String.raw`(?<=--(?:password|token|secret|api-key) )[^\s"'\\$<[-][^\s"'\\]{5,256}`,
  String.raw`-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,]|\\{1,4}[nr/]|-(?!----)){0,20000}(?:-----END [A-Z ]{0,40}-----)?`,
];
const CREDENTIAL = new RegExp(PATTERNS.join("|"), "g");

// What every pattern above needs, led by its rarest character: several times quicker to scan for, and safe on bytes
// where anything may precede a value.
const SHAPE_HINT = [
  String.raw`-(?:(?<=sk-|xai-|pplx-|glpat-|xox.-)[\w-]{20}|-(?:password|token|secret|api-key) )`,
  String.raw`_(?<=k_live_|k_test_|gsk_|hf_|r8_|gh._|npm_|whsec_|b_pat_|lsv2_)[\w-]{20}`,
  String.raw`A(?:Iza|[KS]IA|RER |TE KEY)|[Bb]earer [\w.~+/-]{12}|J(?<=\.eyJ)|ya29\.`,
  String.raw`:\\{0,7}/\\{0,7}/[^ /"]{1,1200}@`,
].join("|");
const MAY_HOLD_SHAPE = new RegExp(SHAPE_HINT);

// Written out, since the `i` flag would slow the rest of the scan.
const inAnyCase = (words: string) => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
// It is read backwards. Asking for a letter first spares trying every ending against each quote and space.
const AFTER_NAME = String.raw`[:=](?<=${inAnyCase(`(?:${SECRET_ENDINGS}|(value))`)}(?<=[A-Za-z])(\d?\\*["']?\]? ? ? ?.))`;
const LIST_OF_PAIRS = String.raw`(\[)(?=[[( \r\n\\])${SPACE}[[(]`;
const HINT = new RegExp([SHAPE_HINT, AFTER_NAME, LIST_OF_PAIRS].join("|"), "g");
const SECRET_NAMES = namesEndingIn(SECRET_ENDINGS);

/** In a request's bytes, the length that precedes a text may read as one more letter of its first word, or as an escape. */
const mayBeSecretKey = (name: string, isQuoted: boolean) =>
  isSecretKey(name) || (!isQuoted && [name.slice(1), `t${name}`, `r${name}`].some(isSecretKey));

function endsSecretName(text: string, at: number): boolean {
  const field = fieldAt(text, at, mayBeSecretKey);
  return field !== undefined && !holdsNothing(text, field);
}

function hasSecretName(text: string): boolean {
  for (const name of text.matchAll(SECRET_NAMES)) if (endsSecretName(text, name.index + name[0].length)) return true;
  return false;
}

/** Never false for text that `maskCredentials` would change, nor for a request's bytes, read as Latin-1, that hold some. */
export function mayHoldCredential(text: string): boolean {
  for (let hint = matchAt(HINT, text, 0); hint; hint = HINT.exec(text)) {
    const [, valueKey, separator, list] = hint;
    // Where a name may stand beside its value, only the slower scan finds it.
    if (valueKey || list) return hasSecretName(text) || MAY_HOLD_SHAPE.test(text);
    if (!separator || endsSecretName(text, HINT.lastIndex - separator.length)) return true;
  }
  return false;
}

type TokenFor = (secret: string) => string;

/** Replaces provider keys, bearer tokens, passwords in URLs and private keys by what `tokenFor` gives. */
export const maskKnownShapes = (text: string, tokenFor: TokenFor): string =>
  MAY_HOLD_SHAPE.test(text) ? text.replace(CREDENTIAL, (secret) => tokenFor(secret)) : text;

/** Also replaces the value of each field that is named as a secret. JSON stays JSON, and all else stays as written. */
export function maskCredentials(text: string, tokenFor: TokenFor): string {
  if (!mayHoldCredential(text)) return text;
  const masked = maskFields(text, {
    candidates: SECRET_NAMES,
    isSensitive: isSecretKey,
    replace: (field, value) => (isSecretValue(field, value, text) ? tokenFor(value.text) : undefined),
  });
  return maskKnownShapes(masked, tokenFor);
}
