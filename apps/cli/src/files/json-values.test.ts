import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonValues } from "./json-values.ts";

async function read(text: string | Buffer, chunkSize = 7) {
  const bytes = Buffer.from(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const [values, badLines]: [unknown[], number[]] = [[], []];
  for await (const item of readJsonValues(chunks())) {
    if ("fault" in item) badLines.push(item.line);
    else values.push(item.value);
  }
  return { values, badLines };
}

const record = fc.record({ id: fc.string({ unit: "grapheme" }), rest: fc.jsonValue({ maxDepth: 3 }) });
const records = fc.array(record, { minLength: 1, maxLength: 5 }).map((list) => JSON.parse(JSON.stringify(list)));
const each = (list: unknown[], indent?: number) => list.map((item) => JSON.stringify(item, null, indent));

const LAYOUTS: ((list: unknown[]) => string)[] = [
  (list) => each(list).join("\n"),
  (list) => each(list).join(""),
  (list) => `\ufeff\r\n${each(list).join("\r\n\r\n")}\r\n`,
  (list) => each(list, 2).join("\n"),
  (list) => JSON.stringify(list),
  (list) => JSON.stringify(list, null, "\t").replaceAll("\n", "\r\n"),
  (list) => JSON.stringify(list, null, 1).replace(/\n +/g, "\n"),
  (list) => `[\n${each(list).join(",\n")}\n]`,
];

test("every layout and chunk size gives the same values", () =>
  fc.assert(
    fc.asyncProperty(
      records,
      fc.constantFrom(...LAYOUTS),
      fc.integer({ min: 1, max: 64 }),
      async (list, layout, size) => {
        expect(await read(layout(list), size)).toEqual({ values: list, badLines: [] });
      },
    ),
  ));

test("a line cut anywhere is named, and costs no other line", () =>
  fc.assert(
    fc.asyncProperty(records, fc.nat(), fc.nat(), async (list, which, where) => {
      const lines = each(list);
      const index = which % lines.length;
      lines[index] = lines[index].slice(0, 1 + (where % (lines[index].length - 1)));
      expect(await read(lines.join("\n"))).toEqual({ values: list.toSpliced(index, 1), badLines: [index + 1] });
    }),
    { numRuns: 500 },
  ));

test.each([
  ["a title", 'Export of Friday\n{"a":1}\nnot json\n{"b":2}', [1, 3]],
  ["log lines in brackets", '[INFO] started\n{"a":1}\n[2027-01-01] done\n{"b":2}', [1, 3]],
  ["a broken pretty-printed value", '{\n "a": 1\n}\n{\n "x": "oops\n "y": {\n  "z": 1\n }\n}\n{\n "b": 2\n}', [4]],
  ["a broken item of an array", '[\n {"a":1},\n {"x":oops},\n {"b":2}\n]', [3]],
  ["an array that was cut", '[{"a":1},\n{"b":2},', [1]],
  ["Latin-1", Buffer.from('{"a":1}\n{"x":"caf\xe9"}\n{"b":2}', "latin1"), [2]],
])("%s", async (_, text, badLines) => {
  expect(await read(text)).toEqual({ values: [{ a: 1 }, { b: 2 }], badLines });
});
