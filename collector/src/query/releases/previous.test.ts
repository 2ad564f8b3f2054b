import fc from "fast-check";
import { expect, test } from "vitest";
import { previousOfEach } from "./previous.ts";

const releases = fc.array(
  fc.tuple(fc.nat(20), fc.nat(8)).map(([firstSeen, length]) => ({ firstSeen, lastSeen: firstSeen + length })),
);

test("a release replaces the earlier one that ran closest to its coming, and of those the newest", () => {
  fc.assert(
    fc.property(releases, (all) => {
      const previous = previousOfEach(all);
      for (const own of all) {
        const until = ({ lastSeen }: typeof own) => Math.min(lastSeen, own.firstSeen);
        const [expected] = all
          .filter(({ firstSeen }) => firstSeen < own.firstSeen)
          .sort((a, b) => until(b) - until(a) || b.firstSeen - a.firstSeen || b.lastSeen - a.lastSeen);
        expect(previous.get(own)).toEqual(expected);
      }
    }),
  );
});
