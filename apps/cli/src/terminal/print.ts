import { styleText } from "node:util";

export type Tone = "bold" | "dim" | "red" | "yellow" | "green";
export type Line = string | { text: string; tone: Tone | undefined };

export const textOf = (line: Line): string => (typeof line === "string" ? line : line.text);

/** Control characters, and those that reorder or hide text. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\u{e0000}-\u{e007f}]/gu;

const escapeUnits = (text: string) =>
  text
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");

/** One line in which nothing can act on a terminal or pose as another line. */
export const clean = (text: string): string => text.replace(/[\t\r\n]+/g, " ").replace(UNSAFE, escapeUnits);

/** JSON that parses to the same value and is safe on a terminal. */
export const safeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(UNSAFE, (found) => (found === "\n" ? found : escapeUnits(found)));

/** Every line for a person leaves through here, so no caller has to remember that telemetry is untrusted. */
export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const colours = stream.isTTY && stream.hasColors();
  for (const line of lines) {
    const text = clean(textOf(line));
    const tone = colours && typeof line !== "string" ? line.tone : undefined;
    stream.write(`${tone ? styleText(tone, text, { validateStream: false }) : text}\n`);
  }
}

export const warn = (...lines: Line[]): void => print(lines, process.stderr);

/** The answer as JSON under `--json`, else its view. */
export function report<T>(options: { json?: boolean }, answer: T, view: (answer: T) => Line[]): void {
  if (options.json) process.stdout.write(`${safeJson(answer, 2)}\n`);
  else print(view(answer));
}
