import fc from "fast-check";
import { expect, test } from "vitest";
import { Cursor, Output } from "./cursor.ts";

test("texts of any length and alphabet read back as they were written", () => {
  const text = fc.oneof(
    ...(["binary-ascii", "binary"] as const).map((unit) => fc.string({ unit, maxLength: 140, size: "max" })),
    fc.constantFrom("", "é", "\u0100"),
  );
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const bytes = texts.reduce((out, one) => out.text(one), new Output(1)).written();
      const cursor = new Cursor(bytes);
      expect([texts.map(() => cursor.take(bytes.length).toString()), cursor.at]).toEqual([texts, bytes.length]);
    }),
  );
});
