type Unknowable = number | null | undefined;

/** Unknown is not zero. */
const UNKNOWN = "-";

const known = (format: (value: number) => string) => (value: Unknowable) => (value == null ? UNKNOWN : format(value));

export const number = known((value) => value.toLocaleString("en-US"));

export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounding never turns "rare" into "never", or "nearly always" into "always". */
export function percent(part: number, whole: number): string {
  if (whole === 0) return UNKNOWN;
  const rounded = ((100 * part) / whole).toFixed(1);
  if (rounded === "0.0" && part > 0) return "<0.1%";
  return rounded === "100.0" && part < whole ? ">99.9%" : `${rounded}%`;
}

export const usd = known((value) =>
  value > 0 && value < 0.0001 ? "<$0.0001" : `$${value.toFixed(value > 0 && value < 1 ? 4 : 2)}`,
);

export const duration = known((ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`));

/** In the machine's zone. Swedish dates happen to be ISO 8601 with a space. */
export const time = known((ms) => new Date(ms).toLocaleString("sv-SE"));

export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;

export const fieldName = (path: string): string => path || "(root)";

/** The parts that are there. */
export const joined = (separator: string, ...parts: (string | false | 0 | null | undefined)[]): string =>
  parts.filter(Boolean).join(separator);
