// JavaScript rounds integers past 2^53, so two ids that differ can read as one number. Such a number stays a number, and
// the digits that were written are kept beside the list or object that holds it. A copy of the holder has none.

const written = new WeakMap<object, Map<string, string>>();

/** Integers with fewer digits are never rounded. */
const LONG = 16;

export const isRounded = (value: unknown): value is number =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;

export function keepDigits(holder: object, key: string | number, digits: string): void {
  written.set(holder, (written.get(holder) ?? new Map()).set(String(key), digits));
}

/** The integer as it was written, where this member is a rounded one. */
export function digitsAt(holder: object | undefined, key: string | number): string | undefined {
  const digits = holder && written.get(holder)?.get(String(key));
  return digits && Number(digits) === Reflect.get(holder, key) ? digits : undefined;
}

const isDigit = (code: number) => code >= 48 && code <= 57;

/** Whether a long run of digits stands where JSON has a value. It looks at one character in 16, as every text comes by. */
function hasLongInteger(text: string): boolean {
  for (let at = LONG - 1; at < text.length; at += LONG) {
    if (!isDigit(text.charCodeAt(at))) continue;
    let start = at;
    while (start > 0 && isDigit(text.charCodeAt(start - 1))) start--;
    while (at + 1 < text.length && isDigit(text.charCodeAt(at + 1))) at++;
    if (at + 1 - start >= LONG && /[\s:,[-]/.test(text.charAt(start - 1))) return true;
  }
  return false;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Notes the digits of each rounded integer in `value`, which was parsed from `text`. */
export function keepDigitsOf(text: string, value: unknown): void {
  if (!hasLongInteger(text)) return;
  const quoted = text.replace(STRING_OR_NUMBER, (token) => (/^-?\d{16,}$/.test(token) ? `"${token}"` : token));
  if (quoted.length === text.length) return;
  const pairs = [[value, JSON.parse(quoted)]];
  for (const [holder, twin] of pairs) {
    if (typeof holder !== "object" || holder === null) continue;
    for (const [key, member] of Object.entries(holder)) {
      if (isRounded(member) && typeof twin[key] === "string") keepDigits(holder, key, twin[key]);
      else if (typeof member === "object") pairs.push([member, twin[key]]);
    }
  }
}

/** Whether text that `JSON.stringify` made may hold a rounded integer. From 10^21 on, it writes an exponent. */
export const mayHoldRounded = (text: string): boolean => hasLongInteger(text) || text.includes("e+");
