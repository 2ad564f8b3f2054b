import { expect, test } from "vitest";
import { percent } from "./format.ts";

test.each([
  [0, 0, "-"],
  [0, 5000, "0.0%"],
  [1, 5000, "<0.1%"],
  [38, 905, "4.2%"],
  [4999, 5000, ">99.9%"],
  [5000, 5000, "100.0%"],
])("%i of %i is %s", (part, whole, shown) => {
  expect(percent(part, whole)).toBe(shown);
});
