import { createHash } from "node:crypto";
import { BLOB_MARKS } from "@toolglass/core/marks";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Decoder } from "../otlp/decode.ts";
import { messageType, SIGNALS } from "../otlp/messages.ts";
import { TraceReader } from "../trace-reader.ts";
import { Gathering } from "./gathering.ts";
import { baseOf, withoutRepeats } from "./repeats.ts";
import { checkRequest } from "./request.ts";
import { Restorer } from "./restorer.ts";

const noise = (seed, bytes) => createHash("shake256", { outputLength: bytes }).update(`${seed}`).digest();
const prose = (seed, length = 600) => noise(seed, length).toString("hex").slice(0, length).replace(/.{7}/g, "$& ");
const text = (key, stringValue) => ({ key, value: { stringValue } });

function chunkOf(turn, attributes) {
  const span = {
    traceId: Buffer.alloc(16, 1),
    spanId: noise(`span ${turn}`, 8),
    name: `turn ${turn}`,
    attributes: [...attributes, { key: "gen_ai.usage.input_tokens", value: { intValue: turn } }],
  };
  const body = SIGNALS.traces.request.encode({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }).finish();
  const gathering = new Gathering();
  gathering.add(checkRequest({ signal: "traces", format: "protobuf", body }));
  const [chunk] = gathering.finish();
  return { ...chunk, writer: 7, batch: turn, received: 0 };
}

/** Each chunk as it is stored, against the ones just before it. */
function stored(chunks) {
  const bases = chunks.map(({ records }, index) => baseOf(index + 1, records));
  return chunks.map((chunk, index) => ({
    ...chunk,
    records: withoutRepeats("traces", bases[index], bases.slice(Math.max(0, index - 2), index).reverse()).stored,
  }));
}

const MESSAGES = Array.from({ length: 120 }, (_, index) => ({ role: "user", content: prose(index) }));
const upTo = (turn) => MESSAGES.slice(0, 40 + turn);

const HISTORIES = {
  "a list that grows": (turn) => [text("messages", JSON.stringify(upTo(turn)))],
  "a request with the time in it, and tools after the history": (turn) => [
    text("input.value", JSON.stringify({ system: `It is 10:${turn}`, messages: upTo(turn), tools: prose("tools") })),
  ],
  "a window that slides": (turn) => [text("messages", JSON.stringify(upTo(turn).slice(-40)))],
  "an attribute for each message": (turn) =>
    upTo(turn).flatMap(({ role, content }, index) => [
      text(`llm.input_messages.${index}.message.role`, role),
      text(`llm.input_messages.${index}.message.content`, content),
    ]),
  "a structured value": (turn) => [
    {
      key: "messages",
      value: {
        arrayValue: { values: upTo(turn).map(({ content }) => ({ kvlistValue: { values: [text("text", content)] } })) },
      },
    },
  ],
  "two agents that take turns": (turn) => [
    text(
      "messages",
      JSON.stringify(upTo(turn).map(({ content }) => (turn % 2 ? content : [...content].reverse().join("")))),
    ),
  ],
};

test.for(Object.keys(HISTORIES))("a turn is stored by what it adds, and restored whole: %s", (name) => {
  const sent = Array.from({ length: 60 }, (_, turn) => chunkOf(turn, HISTORIES[name](turn)));
  const chunks = stored(sent);
  expect(Math.max(...chunks.slice(2).map(({ records }) => records.length))).toBeLessThan(3000);
  const restorer = new Restorer();
  const isWhole = (index) => restorer.restored(chunks[index]).records.equals(sent[index].records);
  expect(sent.every((_, index) => isWhole(index))).toBe(true);
  // Long after its bases were last used.
  expect(isWhole(20)).toBe(true);
});

test("a history is restored whole beside spans whose length takes more bytes than it needs", () => {
  // .NET's exporter writes every length in four bytes, and a span whose keys were shortened keeps the bytes that it had.
  const small = SIGNALS.traces.record.encode({ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1) }).finish();
  const padded = Buffer.from([0x12, small.length | 128, 128, 128, 0, ...small]);
  const sent = Array.from({ length: 5 }, (_, turn) => {
    const chunk = chunkOf(turn, HISTORIES["an attribute for each message"](turn));
    return { ...chunk, records: Buffer.concat([padded, chunk.records]) };
  });
  const restorer = new Restorer();
  const spansIn = ({ records }) => messageType("ScopeSpans").decode(records).toJSON();
  expect(stored(sent).map((chunk) => spansIn(restorer.restored(chunk)))).toEqual(sent.map(spansIn));
});

test("whatever is edited between turns, the bytes come back and every phrase can still be found", () => {
  const edit = fc.record({ at: fc.nat(30_000), remove: fc.nat(3000), insert: fc.nat(400), seed: fc.nat() });
  fc.assert(
    fc.property(
      fc.array(fc.array(edit, { maxLength: 4 }), { minLength: 1, maxLength: 5 }),
      fc.nat(20_000),
      (turns, at) => {
        const texts = [prose("first", 30_000)];
        for (const edits of turns) {
          const apply = (text, { at, remove, insert, seed }) =>
            text.slice(0, at) + prose(seed, insert + 1) + text.slice(at + remove);
          texts.push(edits.reduce(apply, texts.at(-1)));
        }
        const sent = texts.map((content, turn) => chunkOf(turn, [text("history", content)]));
        const chunks = stored(sent);
        const restorer = new Restorer();
        expect(chunks.every((chunk, index) => restorer.restored(chunk).records.equals(sent[index].records))).toBe(true);
        const starts = [at, ...turns.at(-1).map((edit) => Math.max(0, edit.at - 100))];
        const phrases = starts.map((from) => texts.at(-1).slice(from, from + 200));
        expect(phrases.filter((phrase) => !chunks.some(({ records }) => records.includes(phrase)))).toEqual([]);
      },
    ),
    { numRuns: 150 },
  );
});

test("a span whose base is lost keeps its name and counts, and says that something is missing", () => {
  const [, ...later] = stored([0, 1, 2].map((turn) => chunkOf(turn, HISTORIES["an attribute for each message"](turn))));
  const reader = new TraceReader(new Decoder(new Map()), (span) => span).add(later);
  expect(
    reader.readings.map(({ name, attributes, droppedAttributes }) => [name, [...attributes.keys()], droppedAttributes]),
  ).toEqual([
    ["turn 1", ["gen_ai.usage.input_tokens"], 1],
    ["turn 2", ["gen_ai.usage.input_tokens"], 1],
  ]);
  expect(reader.hasLostContent).toBe(true);
});

const IMAGE = noise("image", 30_000);

test.for([
  ["in a part", JSON.stringify([{ type: "image", data: IMAGE.toString("base64") }, "Button not found"]), 1],
  ["in a data URL", JSON.stringify({ url: `data:image/png;base64,${IMAGE.toString("base64")}` }), 1],
  ["in the alphabet for URLs", JSON.stringify([IMAGE.toString("base64url")]), 1],
  ["right after an escape", JSON.stringify([`é\n${IMAGE.toString("base64")}`]), 1],
  [
    "twice, beside another",
    JSON.stringify([IMAGE, noise("other", 9000), IMAGE].map((bytes) => bytes.toString("base64"))),
    2,
  ],
  ["hex", JSON.stringify([IMAGE.toString("hex")]), 0],
  ["one letter", JSON.stringify(["x".repeat(50_000)]), 0],
  ["prose", JSON.stringify([prose("long", 50_000)]), 0],
])("a blob leaves its text, which stays JSON and can be made whole again: %s", ([, sent, count]) => {
  const chunk = chunkOf(1, [text("result", sent)]);
  const left = new Decoder(new Map()).spans(chunk)[0].attributes.text("result");
  expect([chunk.blobs?.size ?? 0, left.length < 300]).toEqual([count, count > 0]);
  expect(() => JSON.parse(left)).not.toThrow();
  expect(left.replace(BLOB_MARKS, (_, hash) => chunk.blobs.get(hash).toString())).toBe(sent);
});

test("bytes are a blob too, and a secret never is", () => {
  expect(chunkOf(1, [{ key: "image", value: { bytesValue: IMAGE } }]).blobs.size).toBe(1);
  const secret = IMAGE.toString("base64");
  for (const attribute of [text("private_key", secret), text("arguments", JSON.stringify({ password: secret }))]) {
    const { blobs, records } = chunkOf(1, [attribute]);
    expect([blobs?.size ?? 0, records.includes(secret.slice(100, 200))]).toEqual([0, false]);
  }
});
