import { DAY, HOUR, MINUTE } from "@toolglass/core/durations";
import type { Unit } from "@toolglass/core/measures";

export type Maybe = number | null | undefined;

/** Stands for a number that is unknown, which is not zero. */
export const DASH = "–";

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const three = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

const known =
  (format: (value: number) => string) =>
  (value: Maybe): string =>
    value === null || value === undefined || !Number.isFinite(value) ? DASH : format(value);

export const formatExact = known((value) => whole.format(value));

export const formatCount = known((value) =>
  Math.abs(value) < 10_000 ? whole.format(value) : short.format(value).replace("K", "k"),
);

export const formatUsd = known((value) => {
  if (value === 0) return "$0";
  if (value < 0.0001) return "<$0.0001";
  if (value < 0.1) return `$${value.toFixed(4)}`;
  return `$${value < 100 ? value.toFixed(2) : formatCount(value)}`;
});

export const formatMs = known((ms) => {
  if (ms > 0 && ms < 1) return "<1 ms";
  if (ms < 999.5) return `${whole.format(ms)} ms`;
  if (ms < MINUTE) return `${three.format(ms / 1000)} s`;
  if (ms < HOUR) return `${three.format(ms / MINUTE)} min`;
  return ms < DAY ? `${three.format(ms / HOUR)} h` : `${three.format(ms / DAY)} d`;
});

/** Rounding never turns "rare" into "never", or "nearly always" into "always". */
export const formatPercent = known((ratio) => {
  if (ratio === 0 || ratio === 1) return `${ratio * 100}%`;
  if (ratio < 0.001) return "<0.1%";
  return ratio > 0.999 && ratio < 1 ? ">99.9%" : `${(ratio * 100).toFixed(1)}%`;
});

/** A change of a rate. */
export const formatPoints = known((change) => {
  const size = Math.abs(change * 100).toFixed(1);
  return `${size === "0.0" ? "" : change < 0 ? "−" : "+"}${size} pt`;
});

export const formatBytes = known((bytes) => {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${three.format(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
});

export const ratio = (part: Maybe, total: Maybe): number | null =>
  total && part !== null && part !== undefined ? part / total : null;

export const plural = (count: Maybe, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const FORMATS: Record<Unit, (value: Maybe) => string> = {
  count: formatCount,
  tokens: formatCount,
  usd: formatUsd,
  ms: formatMs,
  ratio: formatPercent,
  time: known((time) => new Date(time).toISOString()),
};

export function formatAgo(time: number, now: number): string {
  const gap = Math.abs(now - time);
  if (gap < MINUTE) return "just now";
  const [size, unit] = gap < HOUR ? [MINUTE, "min"] : gap < 2 * DAY ? [HOUR, "h"] : [DAY, "d"];
  const amount = `${formatExact(Math.floor(gap / size))} ${unit}`;
  return time > now ? `in ${amount}` : `${amount} ago`;
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DATE = { month: "short", day: "numeric" } as const;
const TIME_STYLES = {
  clock: CLOCK,
  seconds: { ...CLOCK, second: "2-digit" },
  date: DATE,
  short: { ...DATE, ...CLOCK },
  full: { ...DATE, ...CLOCK, year: "numeric", second: "2-digit", timeZoneName: "short" },
} as const satisfies Record<string, Intl.DateTimeFormatOptions>;
export type TimeStyle = keyof typeof TIME_STYLES;

const timeFormats = new Map<string, Intl.DateTimeFormat>();

export function formatTime(time: number, timeZone: string, style: TimeStyle = "short"): string {
  const key = `${style} ${timeZone}`;
  const format = timeFormats.get(key) ?? new Intl.DateTimeFormat("en-US", { ...TIME_STYLES[style], timeZone });
  timeFormats.set(key, format);
  return format.format(time);
}

export const zoneName = (time: number, zone: string): string =>
  formatTime(time, zone, "full").split(" ").at(-1) ?? zone;

/** The time on a zone's clocks, as a `datetime-local` input holds it. */
export const toWallClock = (time: number, timeZone: string): string =>
  new Date(time).toLocaleString("sv-SE", { timeZone }).replace(" ", "T");

export function fromWallClock(text: string, zone: string): number {
  const wall = Date.parse(`${text}Z`);
  const offsetAt = (time: number) => Date.parse(`${toWallClock(time, zone)}Z`) - time;
  // The second look settles times near a change of the clocks.
  return wall - offsetAt(wall - offsetAt(wall));
}
