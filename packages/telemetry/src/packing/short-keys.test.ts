import { hash } from "node:crypto";
import { isSecretKey } from "@toolglass/core/credentials";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Decoder } from "../otlp/decode.ts";
import { messageType, SIGNALS } from "../otlp/messages.ts";
import { USUAL_KEYS } from "../otlp/usual-keys.ts";
import { tracesOf } from "../traces.ts";
import { Gathering } from "./gathering.ts";
import { checkRequest } from "./request.ts";
import { Unpacker } from "./unpack.ts";

const TRACE = "01".repeat(16);
const spanIdOf = (index) => (index + 1).toString(16).padStart(16, "0");

const requestOf = (spans) => ({
  resourceSpans: [
    {
      scopeSpans: [
        { spans: spans.map((attributes, index) => ({ traceId: TRACE, spanId: spanIdOf(index), attributes })) },
      ],
    },
  ],
});

function chunkOf(request) {
  const gathering = new Gathering();
  gathering.add(checkRequest({ signal: "traces", format: "json", body: Buffer.from(JSON.stringify(request)) }));
  return { ...gathering.finish()[0], writer: 1 };
}

test("stored numbers keep their meaning, fit one byte, and hide no secret's name from masking", () => {
  expect(hash("sha256", USUAL_KEYS.slice(0, 70).join()).slice(0, 12)).toBe("9fc2a3663750");
  expect(new Set(USUAL_KEYS).size).toBe(USUAL_KEYS.length);
  expect(USUAL_KEYS.length).toBeLessThanOrEqual(128);
  expect(USUAL_KEYS.filter(isSecretKey)).toEqual([]);
});

test("spans with any keys, and values of any length, read and download as they were sent", () => {
  const key = fc.constantFrom(
    "gen_ai.operation.name",
    "gen_ai.usage.cache_read.input_tokens",
    "input.value",
    "user.id",
    "own",
    "user.idx",
  );
  // Sizes at which a length needs one byte more, with the key or without it.
  const length = fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 16_300, max: 16_400 }));
  const text = length.map((size) => "some words ".repeat(1500).slice(0, size));
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, text, { minKeys: 1, noNullPrototype: true }), { minLength: 1 }), (sent) => {
      const request = requestOf(
        sent.map((own) => Object.entries(own).map(([key, stringValue]) => ({ key, value: { stringValue } }))),
      );
      const chunk = chunkOf(request);
      const read = new Decoder(new Map())
        .spans(chunk)
        .map(({ attributes }) => Object.fromEntries([...attributes.keys()].map((key) => [key, attributes.text(key)])));
      expect(read).toEqual(sent);
      expect(new Unpacker().otlpOf(chunk, new Map()).scopeSpans[0].spans).toEqual(
        request.resourceSpans[0].scopeSpans[0].spans,
      );
      expect(chunk.records.includes("gen_ai.")).toBe(false);
    }),
  );
});

test("a sender cannot give a key by its number", () => {
  const attributes = [{ key: "own", keyNumber: 1, value: { stringValue: "openai" } }];
  expect([...new Decoder(new Map()).spans(chunkOf(requestOf([attributes])))[0].attributes.keys()]).toEqual(["own"]);

  const spans = [{ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, 1), attributes }];
  const body = SIGNALS.traces.request.encode({ resourceSpans: [{ scopeSpans: [{ spans }] }] }).finish();
  expect(checkRequest({ signal: "traces", format: "protobuf", body })).toMatchObject({ refused: 1, stretches: [] });
});

test("lengths that a sender wrote in four bytes, as .NET does, stay right", () => {
  const field = (tag, bytes) => [tag, (bytes.length & 127) | 128, (bytes.length >> 7) | 128, 128, 0, ...bytes];
  const pair = (key, stringValue) =>
    field(0x4a, messageType("KeyValue").encode({ key, value: { stringValue } }).finish());
  const spanOf = (index) => [
    ...SIGNALS.traces.record.encode({ traceId: Buffer.alloc(16, 1), spanId: Buffer.alloc(8, index) }).finish(),
    ...pair("gen_ai.tool.name", "ring"),
    ...pair("own", "bell ".repeat(30 * index)),
    ...pair("user.id", "ada"),
  ];
  const body = Buffer.from(
    field(
      0x0a,
      field(
        0x12,
        [1, 2].flatMap((index) => field(0x12, spanOf(index))),
      ),
    ),
  );
  const [spans] = tracesOf([{ signal: "traces", format: "protobuf", body }]);
  expect(
    spans.map(({ attributes }) => ["gen_ai.tool.name", "own", "user.id"].map((key) => attributes.text(key))),
  ).toEqual([1, 2].map((index) => ["ring", "bell ".repeat(30 * index), "ada"]));
});
