import { expect, test } from "vitest";
import { parseTime } from "./options.ts";

const now = Date.UTC(2027, 0, 2, 10);

test.each([
  ["2h", now - 7_200_000],
  ["90m", now - 5_400_000],
  ["1.5 days", now - 129_600_000],
  ["2 hours ago", now - 7_200_000],
  ["now", now],
  ["2027-01-01T22:00+02:00", Date.UTC(2027, 0, 1, 20)],
  ["2027-01-01 22:00:05", new Date(2027, 0, 1, 22, 0, 5).getTime()],
  ["2027-01-01", new Date(2027, 0, 1).getTime()],
])("%s", (text, time) => expect(parseTime(text, now)).toBe(time));

test.each(["2", "1M", "3 months", "01/02/2027", "2027-13-01", ""])("%j is refused, not guessed", (text) =>
  expect(() => parseTime(text, now)).toThrow(/such as 30m/),
);
