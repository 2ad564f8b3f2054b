import { rmSync } from "node:fs";
import { alertsRoute, alertTestRoute } from "@toolglass/core/api/alerts";
import { problemStateRoute } from "@toolglass/core/api/problems";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { call, Script } from "../../test/dialects/script.ts";
import { Trace } from "../../test/dialects/trace.ts";
import { newStore, startToolglass, type Toolglass } from "../../test/harness.ts";
import { IS_LONG } from "../../test/long.ts";
import { LONGEST_PAUSE_MS } from "../src/alerts/outbox.ts";
import { type Inbox, startInbox } from "./inbox.ts";
import { deliver, many, shelving, visit } from "./library.ts";
import { allRows, command, later } from "./stores.ts";

const HOUR = 3_600_000;
const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 100 });
const alertsOf = (toolglass: Toolglass) => toolglass.client.call(alertsRoute, {});

/** Waits for a check that began after now, and for a first attempt at its messages. */
async function checked(toolglass: Toolglass, clockAhead = 0) {
  const now = Date.now() + clockAhead;
  await until(async () => {
    const { rules, alerts } = await alertsOf(toolglass);
    expect(rules[0]?.checkedAt).toBeGreaterThan(now);
    // A message waits behind an earlier one that its destination has refused.
    const untried = alerts.flatMap(({ deliveries }) => {
      const waiting = deliveries.filter(({ status, destination }) => status === "pending" && destination !== "stuck");
      return waiting.filter(
        (one) => !waiting.some(({ destination, error }) => error && destination === one.destination),
      );
    });
    expect(untried).toEqual([]);
  });
}

const failing = (count: number, result = "Error: reader Ada Lovelace owes a fine") =>
  many(count, () => visit({ result }));

describe("rules and formats", () => {
  let inbox: Inbox;
  let toolglass: Toolglass;
  const told = (rule: string) =>
    inbox.taken("/hook").flatMap((body) => (body.rule === rule ? [`${body.status}: ${body.summary}`] : []));
  const send = (service: string, spans: ReturnType<typeof visit>) =>
    deliver(toolglass, spans, { "service.name": service });

  beforeAll(async () => {
    inbox = await startInbox();
    // Every test here runs while a message to this one hangs.
    inbox.statuses.set("/stuck", 0);
    const rule = (service: string, rest: object) => ({
      name: service,
      service,
      to: ["hook"],
      clearAfter: "0s",
      ...rest,
    });
    const alerts = {
      every: "500ms",
      destinations: {
        hook: { type: "webhook", url: `${inbox.url}/hook`, token: { env: "HOOK_TOKEN" } },
        chat: { type: "slack", url: { env: "SLACK_URL" } },
        stuck: { type: "webhook", url: `${inbox.url}/stuck` },
        pager: { type: "pagerduty", url: `${inbox.url}/v2/enqueue`, routingKey: { env: "PAGER_KEY" } },
      },
      rules: [
        rule("tools", {
          when: "failure_rate",
          of: "toolCalls",
          per: "tool",
          above: "50%",
          minCount: 4,
          to: ["hook", "chat", "pager"],
        }),
        rule("retries", { when: "retry_rate", above: 0.2, minCount: 2 }),
        rule("problems", { when: "new_problem" }),
        rule("conduct", { when: "new_problem" }),
        rule("names", { when: "new_invented_name", to: ["hook", "chat"] }),
        rule("schemas", { when: "schema_regression" }),
        rule("spend", { when: "spend", aboveUsd: 0.001 }),
        rule("silence", { when: "silence", window: "1500ms", to: ["stuck", "hook"] }),
        rule("spaced", { when: "failure_rate", of: "toolCalls", per: "tool", above: "50%", minCount: 1 }),
        rule("runs", { when: "failure_rate", above: "5%", minCount: 4 }),
      ],
    };
    const env = {
      HOOK_TOKEN: "secret-token",
      SLACK_URL: `${inbox.url}/services/secret-path`,
      PAGER_KEY: "secret-key",
      TOOLGLASS_PUBLIC_URL: "https://glass.example/",
    };
    const rules = [
      { name: "no-mills", tool: "find_book", arguments: { properties: { title: { not: { const: "Mills" } } } } },
    ];
    toolglass = await startToolglass({ config: { alerts, rules }, env });
  });
  afterAll(() => Promise.all([inbox.stop(), toolglass.stop()]));

  test.concurrent("a failure rate waits for its count, fires once in each format, and clears once", async () => {
    await send("tools", failing(3));
    await checked(toolglass);
    expect(told("tools")).toEqual([]);
    await send("tools", failing(1));
    await checked(toolglass);
    await send(
      "tools",
      many(4, () => visit()),
    );
    await checked(toolglass);

    const summary =
      '100% (4 of 4) of tool calls failed in the last 15m for service "tools", tool "find_book"; the limit is 50%';
    expect(told("tools")).toEqual([`firing: ${summary}`, `cleared: ${summary}`]);
    const { body, headers } = inbox.received.find((one) => one.body.rule === "tools") as any;
    expect(body.url).toMatch(/^https:\/\/glass\.example\/problems\?service=tools&subject=find_book&state=all&from=/);
    expect(headers).toMatchObject({ authorization: "Bearer secret-token", "idempotency-key": `${body.id}-firing` });

    const keys = { routing_key: "secret-key", dedup_key: body.id };
    const payload = {
      summary: `tools: ${summary}`,
      source: "glass.example",
      severity: "error",
      timestamp: body.firedAt,
    };
    expect(inbox.taken("/v2/enqueue")).toMatchObject([
      { ...keys, event_action: "trigger", payload, links: [{ href: body.url }] },
      { ...keys, event_action: "resolve" },
    ]);
    const [firing, cleared] = inbox.taken("/services/secret-path").filter(({ text }) => text.endsWith("tools"));
    expect([firing.text, cleared.text]).toEqual(["Firing: tools", "Cleared: tools"]);
    expect(firing.blocks).toMatchObject([
      { type: "header", text: { type: "plain_text" } },
      { type: "section", text: { type: "plain_text", text: summary } },
      { type: "context", elements: [{ text: expect.stringContaining(`<${body.url.replaceAll("&", "&amp;")}|`) }] },
    ]);
  });

  test.concurrent("a retry rate", async () => {
    const retried = () => {
      const [[first], [second]] = [shelving("1", "crime", Date.now() - 2000), shelving("1", "poetry")] as any;
      return [first, { ...second, traceId: first.traceId, parentSpanId: first.parentSpanId }];
    };
    await send("retries", [...retried(), ...shelving("1", "poetry")]);
    await until(() =>
      expect(told("retries")).toEqual([expect.stringContaining("50.0% (1 of 2) of decisions needed a retry")]),
    );
  });

  test.concurrent("a new problem fires, clears when resolved and fires when it returns; an old or harmless one never", async () => {
    const old = visit({ at: Date.now() - 2 * HOUR, result: "Error: closed" });
    await send("problems", [
      ...old,
      ...failing(1, "Error: closed"),
      ...visit({ args: { title: "Dune", colour: "red" } }),
    ]);
    await send("problems", failing(2, "Error: Ada Lovelace is barred"));
    await checked(toolglass);
    const id = new URL(inbox.taken("/hook").find(({ rule }) => rule === "problems").url).searchParams.get("id") ?? "";
    await toolglass.client.call(problemStateRoute, { id, state: "resolved" });
    await checked(toolglass);
    await send("problems", visit({ at: Date.now() - 1000, result: "Error: Ada Lovelace is barred" }));
    await checked(toolglass);
    const production = { "service.name": "problems", "deployment.environment.name": "production" };
    await deliver(toolglass, failing(1, "Error: closed"), production);
    await checked(toolglass);
    expect(told("problems").map((line) => line.split(",")[0])).toEqual([
      'firing: New problem: tool error in "find_book"',
      'cleared: New problem: tool error in "find_book"',
      'firing: Returned problem: tool error in "find_book"',
      'firing: New problem: tool error in "find_book"',
    ]);
    expect(told("problems")[3]).toContain('environment "production"');
  });

  test.concurrent("a broken rule is a new problem, and a kept one is none", async () => {
    await send("conduct", [...visit(), ...visit({ args: { title: "Mills" } })]);
    await until(() =>
      expect(told("conduct")).toEqual([expect.stringMatching(/^firing: New problem: .*rule.*"no-mills".* 1 run/)]),
    );
  });

  test.concurrent("invented names are cut to what looks like a name, and a flood of them is one more message", async () => {
    const invented = (tool: string) => visit({ tool, result: "Error: no such tool" });
    await send("names", invented('mail<!channel>({"to":"Ada Lovelace"})'));
    await until(() =>
      expect(told("names")).toEqual([expect.stringMatching(/New invented tool name "mail…" #\w{4}, 1 run/)]),
    );
    await send(
      "names",
      many(30, (index) => invented(`tool_${index}`)),
    );
    await checked(toolglass);
    expect(told("names")).toHaveLength(11);
    expect(told("names")).toContainEqual(expect.stringContaining("21 more alerts of this rule"));
  });

  test.concurrent("a schema version worse than the last", async () => {
    const first = many(40, () => shelving("1", "poetry", Date.now() - 3 * HOUR));
    await send("schemas", [...first, ...many(20, (index) => shelving("2", index % 2 ? "crime" : "poetry"))]);
    await checked(toolglass);
    expect(told("schemas")).toEqual([
      'firing: Version "2" of schema "shelving" is worse than the last: 50.0% (10 of 20) of first replies are invalid, against 0% (0 of 40) in "1"',
    ]);
  });

  test.concurrent("spend", async () => {
    await send("spend", [...visit(), ...many(9, () => visit({ at: Date.now() - 2 * HOUR }))]);
    await checked(toolglass);
    expect(told("spend")).toEqual([]);
    await send(
      "spend",
      many(3, () => visit()),
    );
    await until(() =>
      expect(told("spend")).toEqual([expect.stringContaining("$0.0012 spent on 8 model calls in the last 1h")]),
    );
  });

  test.concurrent("silence", async () => {
    await until(() =>
      expect(told("silence")).toEqual(['firing: No spans from service "silence" for 1500ms; none is stored']),
    );
    await send("silence", visit({ at: Date.now() + 60_000 }));
    await until(() => expect(told("silence")[1]).toMatch(/^cleared/));
  });

  test.concurrent("real tools whose names hold spaces are told apart", async () => {
    const searches = ["Search the web", "Search the docs"].flatMap((name) => {
      const script = new Script(undefined, Date.now() - 2000);
      script.tool(call("a", name), { error: "no" });
      return script.spans;
    });
    await send("spaced", searches);
    await until(() => expect(told("spaced").sort().join()).toMatch(/"Search the docs".*"Search the web"/));
  });

  test.concurrent("runs that began before the window count, and ordinary HTTP traces do not", async () => {
    const requests = many(200, () => [{ ...new Trace(Date.now() - 2000).root(), parentSpanId: "" }]);
    const long = many(2, () => {
      const spans = visit({ at: Date.now() - HOUR });
      Object.assign(spans.at(-1), { endTimeUnixNano: `${Date.now()}000000`, status: { code: 2, message: "gave up" } });
      return spans;
    });
    await send("runs", [...requests, ...long, ...many(2, () => visit())]);
    await until(() => expect(told("runs")).toEqual([expect.stringContaining("50.0% (2 of 4) of runs failed")]));
  });

  test("a sample goes to every destination, and a redirect is a failure that is not followed", async () => {
    inbox.statuses.set("/services/secret-path", 307).delete("/stuck");
    const { results } = await toolglass.client.call(alertTestRoute, {});
    expect(results.map(({ error }) => error)).toEqual([null, "HTTP 307: redirects are not followed", null, null]);
    expect(inbox.taken("/v2/enqueue").slice(-2)).toMatchObject([
      { event_action: "trigger" },
      { event_action: "resolve" },
    ]);
    expect(inbox.taken("/elsewhere")).toEqual([]);
    await expect(toolglass.client.call(alertTestRoute, { destination: inbox.url })).rejects.toMatchObject({
      status: 404,
    });
  });

  test("no message holds captured text, and no answer or log line a secret", async () => {
    expect(JSON.stringify(inbox.received)).not.toMatch(/Lovelace|Dune|crime|channel/);
    expect(JSON.stringify(await alertsOf(toolglass)) + toolglass.output()).not.toMatch(/secret/);
  });
});

async function setUp() {
  const [inbox, store] = [await startInbox(), newStore()];
  const started: Toolglass[] = [];
  onTestFinished(async () => {
    await Promise.all(started.map((toolglass) => toolglass.stop()));
    inbox.stop();
    rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true });
  });
  const rule = { name: "Runs", when: "failure_rate", of: "toolCalls", above: 0.5, minCount: 2, clearAfter: "0s" };
  const destinations = { hook: { type: "webhook", url: `${inbox.url}/hook` } };
  async function start(alerts: object = { every: "100ms", destinations, rules: [rule] }, env = {}) {
    started.push(await startToolglass({ store, config: { alerts }, env }));
    return started.at(-1) as Toolglass;
  }
  return { inbox, store, start, statuses: () => inbox.taken("/hook").map(({ status }) => status) };
}

test("an alert fires and clears while a single try at another destination hangs", async () => {
  const { inbox, start, statuses } = await setUp();
  inbox.statuses.set("/stuck", 0);
  const to = (path: string) => ({ type: "webhook", url: inbox.url + path });
  const rule = { when: "failure_rate", of: "toolCalls", above: 0.5, minCount: 2, clearAfter: "0s" };
  const toolglass = await start({
    every: "100ms",
    destinations: { stuck: to("/stuck"), hook: to("/hook") },
    rules: ["stuck", "hook"].map((name) => ({ ...rule, name, service: name, to: [name] })),
  });
  await deliver(toolglass, failing(2), { "service.name": "stuck" });
  await until(() => expect(inbox.received).toHaveLength(1));

  await deliver(toolglass, failing(2), { "service.name": "hook" });
  await until(() => expect(statuses()).toEqual(["firing"]));
  await deliver(
    toolglass,
    many(3, () => visit()),
    { "service.name": "hook" },
  );
  await until(() => expect(statuses()).toEqual(["firing", "cleared"]));
  expect(inbox.received.slice(1).map(({ path, whileHanging }) => [path, whileHanging])).toEqual([
    ["/hook", true],
    ["/hook", true],
  ]);
  // Or stopping would wait for the try.
  inbox.stop();
});

test("a failed delivery is shown and retried across a crash, in order, and nothing is told twice", async () => {
  const { inbox, start, statuses } = await setUp();
  inbox.statuses.set("/hook", 503);
  const first = await start();
  await deliver(first, failing(2));
  await until(async () =>
    expect((await alertsOf(first)).alerts).toMatchObject([{ deliveries: [{ status: "pending", error: "HTTP 503" }] }]),
  );
  await first.stop(process.env.TEST_CLICKHOUSE_URL ? "SIGTERM" : "SIGKILL");

  const second = await start();
  await checked(second);
  expect((await alertsOf(second)).alerts).toMatchObject([{ clearedAt: null }]);
  await deliver(
    second,
    many(3, () => visit()),
  );
  await checked(second);
  expect((await alertsOf(second)).alerts).toMatchObject([{ deliveries: [{ status: "pending" }, { attempts: 0 }] }]);
  await second.stop();

  // The pause between tries has doubled for as long as all that took.
  inbox.statuses.delete("/hook");
  const third = await start(undefined, later(LONGEST_PAUSE_MS));
  await checked(third, LONGEST_PAUSE_MS);
  await until(() => expect(statuses()).toEqual(["firing", "cleared"]));
  await checked(third, LONGEST_PAUSE_MS);
  expect(new Set(inbox.received.map(({ body }) => body.id)).size).toBe(1);
  expect(statuses()).toHaveLength(2);
});

test.runIf(IS_LONG && !process.env.TEST_CLICKHOUSE_URL)(
  "what the config no longer has neither fires nor waits",
  async () => {
    const { inbox, start } = await setUp();
    inbox.statuses.set("/hook", 503);
    const first = await start();
    await deliver(first, failing(2));
    await until(() => expect(inbox.received).not.toEqual([]));
    await first.stop();
    const second = await start({});
    const ended = { clearedAt: expect.any(Number), deliveries: [{ status: "dropped" }, { status: "dropped" }] };
    await until(async () => expect((await alertsOf(second)).alerts).toMatchObject([ended]));
  },
);

test("deleting a user's runs erases what alerts had copied from them", async () => {
  const { store, start } = await setUp();
  const gaps = { name: "Gaps", when: "measure", source: "gaps", measure: "gaps", per: "service", above: 0 };
  const toolglass = await start({ every: "100ms", rules: [{ name: "New", when: "new_problem" }, gaps] });
  const summaries = async () => (await alertsOf(toolglass)).alerts.map(({ summary }) => summary).sort();
  const uncounted = new Trace(Date.now() - 1000).add("chat", { "gen_ai.operation.name": "chat" });
  const own = visit({ tool: "mail_quillon", result: "Error: no", user: "ada" });
  await deliver(toolglass, [...own, ...failing(1), uncounted]);
  await until(async () => expect((await summaries()).join()).toMatch(/Gaps.*quillon.*find_book/));
  expect(await command(toolglass, "delete", "--user", "ada")).toMatchObject({ status: 0 });
  expect(await summaries()).toEqual([
    expect.stringMatching(/^Gaps.*service "library"/),
    expect.stringContaining("find_book"),
    expect.stringContaining("no longer stored"),
  ]);
  await toolglass.stop();
  expect(await allRows(store)).not.toContain("quillon");
});

test.runIf(process.env.TEST_CLICKHOUSE_URL)(
  "of several collectors one tells, and another takes over when it dies",
  async () => {
    const { start, statuses } = await setUp();
    const [first, second, third] = [await start(), await start(), await start()];
    await deliver(third, failing(2));
    await until(async () =>
      expect((await alertsOf(second)).alerts).toMatchObject([{ deliveries: [{ status: "delivered" }] }]),
    );
    await checked(second);
    await first.stop("SIGKILL");
    await deliver(
      third,
      many(3, () => visit()),
    );
    await until(() => expect(statuses()).toContain("cleared"));
    await checked(third);
    expect(statuses()).toEqual(["firing", "cleared"]);
  },
);
