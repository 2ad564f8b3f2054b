import { runCountRoute, runRoute, runsRoute } from "@toolglass/core/api/runs";
import { USUAL_KEYS } from "@toolglass/telemetry/otlp/usual-keys";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, Script } from "../../test/dialects/script.ts";
import { Trace } from "../../test/dialects/trace.ts";
import { startToolglass, type Toolglass } from "../../test/harness.ts";
import { deliver, visit } from "./library.ts";

const ascii = (json: string) =>
  json.replace(/[^ -~]|[<&]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const saying = (words: string) => visit({ result: ascii(JSON.stringify({ note: words })) });

const TEXTS = fc
  .sample(
    fc.string({ unit: fc.constantFrom(..."aZ7 éÖжДςΣ残😀\"'\\/:,{}[]().*+?|^$<&\n"), minLength: 4, maxLength: 12 }),
    { numRuns: 8 },
  )
  .map((text) => `x${text}x`);

const twice = new Script();
twice.turn(call("a", "find_book", '{"title":"Emma","copies":"two"}', "Error: bad request"));
twice.model({ calls: [call("b", "find_books")] });
twice.turn(call("c", "renew_loan", "{}", "Error: loan 7731 is overdue"));
twice.root();

const RUNS = {
  twice: twice.spans,
  french: saying("Paiement refusé à l'accueil"),
  greek: saying("Η οδός είναι κλειστή"),
  plain: visit({ result: "ОШИБКА: Cafe\u0301 closed\n  until noon" }),
  structured: visit({
    model: {
      "library.desk": { opening_hours: "never" },
      "library.card_number": 55501234,
      "library.shelf": "HJ-42",
      "library.row": 1,
    },
  }),
  undated: visit({ result: "Behind the piano" }),
  resourced: visit(),
  ...Object.fromEntries(TEXTS.map((text, index) => [`text ${index}`, saying(text)])),
};
for (const span of RUNS.undated.slice(1, 3)) span.startTimeUnixNano = "0";

let toolglass: Toolglass;
beforeAll(async () => {
  toolglass = await startToolglass();
  const { resourced, ...others } = RUNS;
  await deliver(toolglass, Object.values(others).flat());
  await deliver(toolglass, resourced, { "tenant.id": "Acme-West", "tenant.hosts": ["alpha", "omega"] });
});
afterAll(() => toolglass.stop());

async function found(text: string) {
  const { runs } = await toolglass.client.call(runsRoute, { text });
  return Object.entries(RUNS).flatMap(([name, [span]]) =>
    runs.some((run) => run.traceId === span.traceId) ? name : [],
  );
}

test("a run's headline and each of its findings find it", async () => {
  const { headline, findings } = await toolglass.client.call(runRoute, { traceId: twice.id });
  const texts = [headline, ...findings.map(({ message }) => message)];
  expect(texts).toEqual(expect.arrayContaining(["/copies must be integer", "No such tool; the nearest is find_book"]));
  for (const text of texts) expect(await found(text), text).toEqual(["twice"]);
  expect(await toolglass.client.call(runCountRoute, { text: "must be integer" })).toMatchObject({ runs: 1 });
});

test.for([
  ["PAIEMENT REFUSÉ À L'ACCUEIL", "french"],
  ["refuse\u0301", "french"],
  ["ΟΔΌΣ", "greek"],
  ["ошибка: café closed until noon", "plain"],
  ['"title": "Emma", "copies"', "twice"],
  ["loan <n> is overdue", "twice"],
  ["opening_hours", "structured"],
  ["HJ-42", "structured"],
  ["55501234", "structured"],
  ["behind the piano", "undated"],
  ["acme-west", "resourced"],
  ["omega", "resourced"],
])("%s", async ([text, name]) => expect(await found(text as string)).toEqual([name]));

test("a span's id finds its run", async () => {
  expect(await found(RUNS.plain[1].spanId.toUpperCase())).toEqual(["plain"]);
});

test.for(["gen_ai.operation", "input_tokens", "card_number", "tenant.id", "service.name", "D.ne", "refusè"])(
  "%s finds nothing",
  async (text) => expect(await found(text)).toEqual([]),
);

test("any text is found in capitals, though it was sent escaped", async () => {
  for (const [index, text] of TEXTS.entries()) expect(await found(text.toUpperCase()), text).toContain(`text ${index}`);
});

test("a value is found whichever usual key it has, however long it is and whatever follows it", async () => {
  const values = [
    ...USUAL_KEYS.map((key) => ({ [key]: "needle" })),
    ...Array.from({ length: 130 }, (_, more) => ({ "url.path": `needle${"s".repeat(more)}` })),
  ];
  const traces = values
    .flatMap((own) => [own, { "user.id": "2", "http.route": '"2', ...own, own: "nine more" }])
    .map((own) => {
      const trace = new Trace();
      // Without a status, the next span follows the last value at once.
      Object.assign(trace.add("step", own), { status: undefined });
      trace.add("tool", { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ring" });
      return trace;
    });
  await deliver(
    toolglass,
    traces.flatMap(({ spans }) => spans),
  );
  expect(await toolglass.client.call(runCountRoute, { text: "needle" })).toMatchObject({ runs: traces.length });
});

test("a usual attribute is found on a span, on an event and on a resource", async () => {
  const [onSpan, onEvent] = [new Trace(), new Trace()];
  const tool = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ring" };
  onSpan.add("tool", { ...tool, "server.port": 8311 });
  onEvent.add("tool", tool, { events: [["connected", { "server.port": 8311 }]] });
  await deliver(toolglass, [...onSpan.spans, ...onEvent.spans]);
  await deliver(toolglass, visit(), { "server.port": "8311" });
  const count = async (attribute: string) => (await toolglass.client.call(runCountRoute, { attribute })).runs;
  expect([await count("server.port=8311"), await count("server.port=831"), await count("user.id=8311")]).toEqual([
    3, 0, 0,
  ]);
});
