import { DAY, HOUR, MINUTE } from "@toolglass/core/durations";
import { isOneOf } from "@toolglass/core/outcomes";
import { InvalidArgumentError } from "commander";
import type { Ceiling } from "./check/gate.ts";

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };
const AGE =
  /^(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?: ago)?$/;

/** An age such as `2h`, or an ISO 8601 date or time. With no zone it is local, like the times that are printed. */
export function parseTime(typed: string, now = Date.now()): number {
  const text = typed.trim();
  if (text === "now") return now;
  const [, amount, unit = ""] = AGE.exec(text) ?? [];
  if (amount) return Math.max(0, Math.round(now - Number(amount) * (UNITS[unit.charAt(0)] ?? 0)));
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (time >= 0) return time;
  throw new InvalidArgumentError("Expected an age such as 30m, 2h or 7d, or a time such as 2027-01-31T22:00.");
}

export const timeOption = (text: string): number => parseTime(text);

export function countOption(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number from 1.");
}

export function ceilingOption(text: string): Ceiling {
  const [, count, share] = /^(?:(\d+)|(\d+(?:\.\d+)?) ?%)$/.exec(text) ?? [];
  if (count ?? share) return { value: Number(count ?? share), percent: share !== undefined };
  throw new InvalidArgumentError("Expected a count such as 3, or a share such as 2.5%.");
}

export function dollarsOption(text: string): number {
  if (/^\$?(\d+|\d*\.\d+)$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Expected dollars, such as 0.50.");
}

export const listOption =
  <T extends string>(members: readonly T[]) =>
  (text: string): T[] =>
    text.split(",").map((item) => {
      const name = item.trim();
      if (isOneOf(members, name)) return name;
      throw new InvalidArgumentError(`Expected any of ${members.join(", ")}.`);
    });

export interface ScopeOptions {
  since?: number;
  until?: number;
  service?: string;
  environment?: string;
  model?: string;
  limit?: number;
  json?: boolean;
}

const iso = (ms: number | undefined) => (ms === undefined ? undefined : new Date(ms).toISOString());

/** The API's name for each option. Filters pass through. */
export const scopeOf = <T extends ScopeOptions>({ since, until, json: _json, ...filters }: T) => ({
  ...filters,
  from: iso(since),
  to: iso(until),
});
