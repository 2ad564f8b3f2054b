import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { alertsRoute } from "@toolglass/core/api/alerts";
import { compareRoute, releasesRoute, worseReleasesRoute } from "@toolglass/core/api/releases";
import { addScoreRoute } from "@toolglass/core/api/scores";
import { afterAll, beforeAll, expect, test } from "vitest";
import { requestOf, Trace } from "../../test/dialects/trace.ts";
import { COMMAND, startToolglass, type Toolglass } from "../../test/harness.ts";

const HOUR = 3_600_000;
const NOW = Date.now();
const ago = (hours: number) => new Date(NOW - hours * HOUR).toISOString();

const findBook = (description: string) => ({
  type: "function",
  name: "find_book",
  description,
  parameters: { type: "object" },
});
const requests: object[] = [];

/** Runs of one release, `age` hours ago. Gives their trace ids. */
function ship(service: string, release: string, age: number, options: any = {}) {
  const { times = 40, model = "gpt-4o", tokens = 2000, cached = 0, fails = 0, environment = "production" } = options;
  const { prompt = "Find books. Be brief.", tools = [findBook("Finds one")], lone = false } = options;
  const traces = Array.from({ length: times }, (_, index) => {
    const trace = new Trace(NOW - age * HOUR + index * 10);
    const attributes = {
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": model,
      "gen_ai.system_instructions": prompt,
      "gen_ai.tool.definitions": JSON.stringify(options.toolsOfRun?.(index) ?? tools),
      "gen_ai.usage.input_tokens": tokens + index * 10,
      "gen_ai.usage.cache_read.input_tokens": cached,
      "gen_ai.usage.output_tokens": 10,
    };
    const [call] = Array.from({ length: options.turns ?? 1 }, () => trace.add(`chat ${model}`, attributes));
    if (lone) {
      call.parentSpanId = "";
      return trace;
    }
    const execution = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_book" };
    for (let tries = 0; index < fails && tries < 2; tries++) {
      if (tries > 0) trace.add(`chat ${model}`, { "gen_ai.operation.name": "chat", "gen_ai.request.model": model });
      trace.add("find_book", execution, { error: options.error ?? "The shelf fell" });
    }
    trace.root().name = `order ${age * 1000 + index}`;
    return trace;
  });
  const resource = { "service.name": service, "service.version": release, "deployment.environment.name": environment };
  requests.push(
    JSON.parse(
      requestOf(
        traces.flatMap(({ spans }) => spans),
        resource,
      ),
    ),
  );
  return traces.map(({ id }) => id);
}

ship("costly", "1", 100, { cached: 1900 });
ship("costly", "2", 0.2, { prompt: "Find books. Be brief. It is 2027-01-02T10:00:00Z." });
ship("steady", "1", 30);
ship("steady", "2", 3);
ship("steady", "3", 0.2, { times: 4, tokens: 90_000 });
ship("broken", "1", 30, { fails: 5, error: "The ladder is gone" });
ship("broken", "2", 3, { fails: 30, tools: [findBook("Finds any"), { ...findBook("Lends one"), name: "lend_book" }] });
ship("broken", "1", 0.3, { fails: 5, error: "The ladder is gone" });
ship("broken", "3", 0.2, { times: 1 });
ship("swapped", "1", 30, { lone: true });
ship("swapped", "2", 3, { lone: true, model: "gpt-4o-mini", environment: "canary" });
ship("unpriced", "1", 30);
ship("unpriced", "2", 3, { model: "our-own" });
for (const [release, age] of [
  ["1", 30],
  ["2", 3],
] as const) {
  const toolsOfRun = (index: number) => [findBook(`Finds one on shelf ${release}.${index}`)];
  ship("tailored", release, age, { turns: 5, toolsOfRun });
}
ship("tailored", "1", 29, { times: 1, turns: 9, tools: [{ ...findBook("Mends one"), name: "mend_book" }] });
const scored = [ship("scored", "1", 30), ship("scored", "2", 3)];

let server: Toolglass;
beforeAll(async () => {
  const alerts = { every: "200ms", rules: [{ name: "Worse release", when: "release_regression", service: "costly" }] };
  server = await startToolglass({ config: { alerts } });
  await Promise.all(requests.map((request) => server.post(request)));
  await Promise.all(
    scored.flatMap((traces, side) =>
      traces.map((traceId, index) =>
        server.client.call(addScoreRoute, { traceId, name: "thumbs", value: !side || index < 8 }),
      ),
    ),
  );
  await server.settled();
});
afterAll(() => server.stop());

const compare = (service: string, more = {}) =>
  server.client.call(compareRoute, { service, before: "1", after: "2", ...more });
const worseIn = ({ groups }: any) =>
  groups[0].measures.filter((one: any) => one.verdict === "worse").map((one: any) => one.name);

test("a release that lost the cache is worse in cost, days after the one before, and its prompt says why", async () => {
  const comparison = await compare("costly");
  expect(comparison).toMatchObject({
    verdict: "worse",
    runs: { before: 40, after: 40 },
    groups: [{ runName: "order <id>", isExactName: false }],
    edits: [{ of: "prompt", details: ["+ It is <…>."] }],
  });
  expect(worseIn(comparison)).toEqual(["cost", "medianCost", "cachedShare"]);
  const cost = comparison.groups[0]?.measures.find(({ name }) => name === "cost");
  expect(cost?.after?.value).toBeCloseTo((2195 * 2.5 + 10 * 10) / 1e6, 8);
  expect((await compare("costly", { before: "2", after: "1" })).verdict).toBe("better");
});

test("a release that fails more shows its new and vanished problems, and its tools", async () => {
  const comparison = await compare("broken");
  expect(worseIn(comparison)).toEqual(expect.arrayContaining(["failed", "retries", "steps"]));
  expect(comparison.groups[0]?.measures.find(({ name }) => name === "retries")?.after?.value).toBe(0.75);
  expect(comparison.problems).toMatchObject({
    new: [{ cause: "The shelf fell", runs: 30 }],
    vanished: [{ cause: "The ladder is gone", runs: 10 }],
  });
  expect(comparison.edits).toMatchObject([
    { of: "tool", name: "find_book", details: [expect.stringContaining("description")] },
    { of: "tool", name: "lend_book", before: null },
  ]);
});

test("tools that are made for each run, or that one long run had, are no edit", async () => {
  expect(await compare("tailored")).toMatchObject({ runs: { before: 41, after: 40 }, edits: [] });
});

test("scores count, and a cost that is unknown is said to be", async () => {
  expect(worseIn(await compare("scored"))).toEqual(["score:thumbs"]);
  expect(await compare("unpriced")).toMatchObject({ verdict: "same", caveats: [expect.stringContaining("no price")] });
});

test.each([
  { by: "release" },
  { by: "model", before: "gpt-4o", after: "gpt-4o-mini" },
  { by: "environment", before: "production", after: "canary" },
  { by: "time", before: `${ago(48)}/${ago(24)}`, after: `${ago(24)}/${ago(0)}` },
])("lone calls that moved to a cheaper model are better by $by", async (question) => {
  expect(await compare("swapped", question)).toMatchObject({
    verdict: "better",
    groups: [{ runName: "chat", runs: { before: 40, after: 40 } }],
    edits: [{ of: "model", before: "gpt-4o", after: "gpt-4o-mini" }],
  });
});

test.each([
  { after: "1" },
  { by: "model", model: "gpt-4o" },
  { by: "time" },
  { by: "time", before: `${ago(9)}/${ago(2)}`, after: `${ago(3)}/${ago(0)}` },
])("bad question %# is refused", (question) =>
  expect(compare("steady", question)).rejects.toMatchObject({ status: 400 }),
);

test("the command gates by its exit status", async () => {
  async function gate(...args: string[]) {
    const command = [COMMAND, "compare", ...args];
    const done = await promisify(execFile)(process.execPath, command, { env: { TOOLGLASS_URL: server.url } }).catch(
      (e) => e,
    );
    return [done.code ?? 0, args.includes("--json") ? JSON.parse(done.stdout).verdict : done.stdout];
  }
  expect(
    await Promise.all([
      gate("1", "2", "--service", "costly", "--json"),
      gate("1", "2", "--service", "steady", "--json"),
      gate("2", "3", "--service", "steady", "--json"),
      gate("2", "3", "--service", "steady", "--json", "--fail-on-too-few"),
      gate("2", "v3", "--service", "steady"),
      gate("2d..1d", "1d..now", "--by", "time", "--service", "swapped"),
    ]),
  ).toEqual([
    [1, "worse"],
    [0, "same"],
    [0, "too_few"],
    [1, "too_few"],
    [2, expect.stringMatching(/No run has the release v3.\nThe latest releases are 3, 2, 1/)],
    [0, expect.stringMatching(/^1d..now is better than 2d..1d: Mean cost.*model: gpt-4o → gpt-4o-mini/s)],
  ]);
});

test("a release follows the one that was out, and only the latest is told of and alerted on", async () => {
  const { releases } = await server.client.call(releasesRoute, { service: "broken" });
  expect(releases.map(({ release, previous }) => [release, previous])).toEqual([
    ["3", "1"],
    ["2", "1"],
    ["1", null],
  ]);
  const worse = (await server.client.call(worseReleasesRoute, {})).releases;
  expect(worse.map(({ service }) => service).sort()).toEqual(["costly", "scored"]);
  const summaries = async () => (await server.client.call(alertsRoute, {})).alerts.map(({ summary }) => summary);
  await expect
    .poll(summaries, { timeout: 20_000 })
    .toEqual([expect.stringMatching(/^Release "2" is worse than "1".*Mean cost/)]);
});
