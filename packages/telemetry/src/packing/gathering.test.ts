import fc from "fast-check";
import { expect, test } from "vitest";
import { read } from "../../../../test/dialects/trace.ts";
import { Decoder } from "../otlp/decode.ts";
import { SIGNALS } from "../otlp/messages.ts";
import { TraceReader } from "../trace-reader.ts";
import { Gathering } from "./gathering.ts";
import { KnownTexts } from "./known-texts.ts";
import { checkRequest } from "./request.ts";
import { SharedValues } from "./shared-values.ts";
import { Unpacker } from "./unpack.ts";

const requestOf = (turns) =>
  checkRequest({
    signal: "traces",
    format: "protobuf",
    body: SIGNALS.traces.request
      .encode({
        resourceSpans: turns.map(({ trace = 1, turn, history, scope = "app", parent = 0 }) => ({
          scopeSpans: [
            {
              scope: { name: scope },
              spans: [
                {
                  traceId: Buffer.alloc(16, trace),
                  spanId: Buffer.alloc(8, turn + 1),
                  parentSpanId: Buffer.alloc(8, parent),
                  attributes: [{ key: "history", value: { stringValue: history } }],
                },
              ],
            },
          ],
        })),
      })
      .finish(),
  });

/** Each group is a list of requests, and each request a list of turns. */
function stored(groups, known = new KnownTexts()) {
  return groups.flatMap((requests, batch) => {
    const gathering = new Gathering(new SharedValues(), known);
    for (const turns of requests) gathering.add(requestOf(turns));
    return gathering.finish().map((chunk) => ({ ...chunk, writer: 7, batch, received: 0 }));
  });
}

const readerOf = (chunks) => new TraceReader(new Decoder(new Map()), (span) => span).add(chunks);
const historiesIn = (chunks) =>
  Object.fromEntries(readerOf(chunks).readings.map(({ id, attributes }) => [id, attributes.text("history")]));

const turnsOf = (messages) =>
  messages.map((_, turn) => ({ turn, history: JSON.stringify(messages.slice(0, turn + 1)) }));
const TURNS = turnsOf(Array.from({ length: 40 }, (_, turn) => ({ content: `é ${turn} `.repeat(80) })));

test("a history that comes a turn at a time is stored by what it adds, and each message is parsed once", () => {
  const chunks = stored(TURNS.map((turn) => [[turn]]));
  expect(Math.max(...chunks.map(({ records }) => records.length))).toBeLessThan(600);
  let reads = 0;
  const counted = (item) => ++reads && item;
  const lengths = readerOf(chunks).readings.map(({ attributes }) => attributes.list("history", counted).length);
  expect([lengths, reads]).toEqual([TURNS.map(({ turn }) => turn + 1), 40]);
});

test("runs that go on side by side get one chunk each for all the requests of a group", () => {
  const requests = TURNS.map((turn) => [1, 2, 3].map((trace) => ({ ...turn, trace })));
  expect(stored([requests]).map(({ count }) => count)).toEqual([40, 40, 40]);
});

test("in any order, grouping and repetition, a span reads and downloads as it does alone, secrets masked", () => {
  const message = fc.constantFrom(
    { content: "Look up my order, please. ".repeat(12) },
    { content: "ok" },
    { arguments: { password: "hunter2-hunter2", user: "ada" } },
    { arguments: JSON.stringify({ headers: [["Authorization", "Basic aHVudGVyMg=="]], token: "hunter2hunter2" }) },
    { content: `My key is sk-${"hunter2A".repeat(40)}` },
    { name: "password" },
    { value: "kept" },
  );
  fc.assert(
    fc.property(fc.array(message, { minLength: 1, maxLength: 12 }), fc.gen(), (messages, pick) => {
      const turns = turnsOf(messages).map((turn) => ({ ...turn, scope: pick(fc.constantFrom, "a", "a", "a", "b") }));
      const sent = pick(fc.boolean) ? [...turns] : pick(fc.shuffledSubarray, [...turns, ...turns]).concat(turns);
      const groups = [];
      while (sent.length > 0) groups.push([sent.splice(0, pick(fc.nat, 3)), sent.splice(0, pick(fc.nat, 3) + 1)]);
      const chunks = stored(groups, new KnownTexts(pick(fc.constantFrom, 1500, 2 ** 20)));

      const alone = Object.assign({}, ...turns.map((turn) => historiesIn(stored([[[turn]]]))));
      expect(JSON.stringify(alone)).not.toContain("hunter2");
      expect(historiesIn(chunks.toReversed())).toEqual(alone);
      const unpacker = new Unpacker();
      const downloaded = chunks.flatMap((chunk) => unpacker.otlpOf(chunk, new Map())?.scopeSpans[0].spans ?? []);
      expect(downloaded.map(({ spanId, attributes }) => [spanId, attributes[0].value.stringValue]).sort()).toEqual(
        Object.entries(alone).sort(),
      );
    }),
    { numRuns: 200 },
  );
});

test("runs that end or are pushed out leave their memory to others, and every history still reads as it was sent", () => {
  const step = fc.record({ trace: fc.integer({ min: 1, max: 4 }), words: fc.nat(400), ends: fc.nat(5) });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), fc.constantFrom(9000, 2 ** 20), (steps, room) => {
      const messages = [[], [], [], [], []];
      const turns = steps.map(({ trace, words, ends }, turn) => {
        if (ends === 0) return { trace, turn, history: "root" };
        messages[trace].push({ content: "word ".repeat(words) });
        return { trace, turn, history: JSON.stringify(messages[trace]), parent: 255 };
      });
      const chunks = stored(
        turns.map((turn) => [[turn]]),
        new KnownTexts(room),
      );
      const read = [1, 2, 3, 4].flatMap((trace) =>
        Object.values(historiesIn(chunks.filter(({ traceId }) => traceId.startsWith(`0${trace}`)))),
      );
      expect(read).toEqual(turns.toSorted((a, b) => a.trace - b.trace).map(({ history }) => history));
    }),
  );
});

test("the histories of runs that have ended take no further memory", () => {
  const known = new KnownTexts();
  const runOf = (trace) => [
    ...TURNS.map((turn) => [{ ...turn, trace, parent: 255 }]),
    [{ trace, turn: 254, history: "root" }],
  ];
  stored([runOf(1)], known);
  const afterOne = known.bytes;
  stored([2, 3, 4, 5].map(runOf), known);
  expect(known.bytes).toBe(afterOne);
});

test("a span whose earlier turn is lost says that something is missing", () => {
  const reader = readerOf(stored(TURNS.slice(0, 3).map((turn) => [[turn]])).slice(1));
  expect(reader.readings.map((span) => [span.attributes.has("history"), span.droppedAttributes])).toEqual([
    [false, 1],
    [false, 1],
  ]);
  expect(reader.hasLostContent).toBe(true);
});

test.for([
  { headers: [{ name: "Authorization", value: "Basic hunter2hunter2" }] },
  { env: [{ Value: "hunter2", Name: "DB_PASSWORD" }] },
  {
    headers: [
      ["Accept", "text/plain"],
      ["X-Api-Key", "hunter2"],
    ],
  },
  { required: ["password", "user"], labels: [{ name: "plan", value: "pro" }] },
])("a structured value is masked as its JSON text is: %j", (value) => {
  const argumentsOf = (sent) =>
    read({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "get", "gen_ai.tool.call.arguments": sent })
      .fact.arguments;
  expect(JSON.stringify(argumentsOf(value))).toBe(argumentsOf(JSON.stringify(value)));
  expect(JSON.stringify(argumentsOf(value))).not.toContain("hunter2");
});
