type Unknowable = number | null | undefined;

/** Unknown is not zero. */
const UNKNOWN = "-";

const known = (format: (value: number) => string) => (value: Unknowable) => (value == null ? UNKNOWN : format(value));

export const number = known((value) => value.toLocaleString("en-US"));

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (part: number, whole: number): string =>
  whole === 0 ? UNKNOWN : `${((100 * part) / whole).toFixed(1)}%`;

export const usd = known((value) =>
  value > 0 && value < 0.0001 ? "<$0.0001" : `$${value.toFixed(value > 0 && value < 1 ? 4 : 2)}`,
);

export const duration = known((ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`));

/** In the machine's zone. Swedish dates happen to be ISO 8601 with a space. */
export const time = known((ms) => new Date(ms).toLocaleString("sv-SE"));

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

/** The parts that are there. */
export const joined = (separator: string, ...parts: (string | false | 0 | null | undefined)[]): string =>
  parts.filter(Boolean).join(separator);
