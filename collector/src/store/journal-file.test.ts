import { readFileSync, rmSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { newFolder } from "../../../test/harness.ts";
import type { Insert } from "./database.ts";
import { JournalFile } from "./journal-file.ts";

const folder = newFolder();
afterAll(() => rmSync(folder, { recursive: true }));

const inserts = fc.array(
  fc.uint8Array({ maxLength: 60 }).map((rows): Insert => {
    return { table: "spans", columns: "a, b", format: "RowBinary", data: [Buffer.from([10, ...rows])] };
  }),
  { minLength: 1, maxLength: 4 },
);

/** Writes the inserts, harms the bytes, and reads them as after a crash. `ends` are where each entry ended. */
async function afterCrash(written: Insert[], harm: (bytes: Buffer) => Buffer) {
  const [file, ends] = [JournalFile.newIn(folder), [] as number[]];
  for (const insert of written) {
    await file.append(insert);
    ends.push(readFileSync(file.path).length);
  }
  await file.close();
  writeFileSync(file.path, harm(readFileSync(file.path)));
  const { inserts, lostBytes } = await JournalFile.read(file.path);
  return { inserts, lostBytes, ends };
}

test("a file that ends anywhere, or in zeros, gives every entry that was whole and reports no loss", () =>
  fc.assert(
    fc.asyncProperty(inserts, fc.nat(500), fc.nat(40), async (written, cut, zeros) => {
      const read = await afterCrash(written, (bytes) => Buffer.concat([bytes.subarray(0, cut), Buffer.alloc(zeros)]));
      const whole = written.filter((_, index) => read.ends[index] <= cut);
      // Zeros may happen to finish the mark of an entry that is otherwise whole.
      expect(read.inserts).toEqual(written.slice(0, Math.max(whole.length, read.inserts.length)));
      expect(read.lostBytes).toBe(0);
    }),
  ));

test("a wrong bit before the last mark is reported, and costs at most the entries on both sides of it", () =>
  fc.assert(
    fc.asyncProperty(inserts, fc.nat(), fc.nat(7), async (written, place, bit) => {
      const read = await afterCrash(written, (bytes) => {
        bytes[place % (bytes.length - 16)] ^= 1 << bit;
        return bytes;
      });
      expect(read.lostBytes).toBeGreaterThan(0);
      expect([1, 2]).toContain(written.length - read.inserts.length);
      expect(written).toEqual(expect.arrayContaining(read.inserts));
    }),
  ));
