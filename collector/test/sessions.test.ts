import { rmSync } from "node:fs";
import { join } from "node:path";
import { analyseAll } from "@toolglass/analysis/links/runs";
import { alertsRoute } from "@toolglass/core/api/alerts";
import { problemsRoute } from "@toolglass/core/api/problems";
import { runExistsRoute, runRoute, runsRoute } from "@toolglass/core/api/runs";
import { addScoreRoute, reviewRoute, scoreContrastRoute } from "@toolglass/core/api/scores";
import { sessionsRoute, transcriptRoute } from "@toolglass/core/api/sessions";
import { DAY } from "@toolglass/core/durations";
import { flush, init, score } from "@toolglass/sdk";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { factsIn, runOf, Trace, type Values } from "../../test/dialects/trace.ts";
import { newFolder, newStore, startToolglass, type Toolglass } from "../../test/harness.ts";
import { IS_LONG } from "../../test/long.ts";
import { addTurn, chatOf, refundedTwice } from "./chat.ts";
import { deliver, many, visit } from "./library.ts";
import { allRows, command, later, until } from "./stores.ts";

const LOOK_FIRST = {
  name: "look-first",
  tool: "renew_loan",
  service: "ruled",
  after: { tool: "find_book", same: ["title"] },
};

let toolglass: Toolglass;
beforeAll(async () => {
  const rules = [{ name: "Unhappy", when: "score", score: "stars", below: 3.5, minCount: 10, service: "rated" }];
  toolglass = await startToolglass({ config: { alerts: { every: "1s", rules }, rules: [LOOK_FIRST] } });
});
afterAll(() => toolglass.stop());

const spansOf = (traces: Trace[]) => traces.flatMap(({ spans }) => spans);
const send = (traces: Trace[], resource?: Values) => deliver(toolglass, spansOf(traces), resource);
const open = (id: string, more = {}) => toolglass.client.call(transcriptRoute, { id, ...more });
const runAt = (traceId: string) => toolglass.client.call(runRoute, { traceId });
const REPEAT = { kind: "duplicate_side_effect", subject: "refund", turn: 3 };

describe("a session", () => {
  test("is a transcript, and a side effect repeated in a later turn is a finding like any other", async () => {
    const chat = chatOf(refundedTwice("Ada"), { "session.id": "a/b c?" });
    await send(chat, { "service.name": "plain" });
    const session = await open("a/b c?");
    expect(session).toMatchObject({ turns: 4, flaggedTurns: 1, toolCalls: 3, findings: [REPEAT] });
    expect(session.costUsd).toBeCloseTo(7 * 0.002);
    expect(session.runs.map(({ traceId }) => traceId)).toEqual(chat.map(({ id }) => id));
    expect(session.runs[3].steps).toMatchObject([
      { kind: "user", text: "Did the tent go through?" },
      { kind: "call", name: "refund", outcome: "ok" },
      { kind: "assistant", text: "It has now." },
    ]);
    expect((await open("a/b c?", { offset: 1, limit: 1 })).runs).toEqual([session.runs[1]]);
    expect((await runAt(chat[3].id)).findings).toEqual(session.runs[3].findings);
    expect((await toolglass.client.call(problemsRoute, { service: "plain" })).problems).toMatchObject([{ runs: 1 }]);
    const { runs, findings, scores, unpricedModelCalls, ...totals } = session;
    expect((await toolglass.client.call(sessionsRoute, { service: "plain", flagged: true })).sessions).toEqual([
      totals,
    ]);
    await expect(open("nobody")).rejects.toMatchObject({ status: 404 });
    expect((await command(toolglass, "sessions", "a/b c?")).output).toMatch(
      /Turn 4: duplicate_side_effect refund[\s\S]*user: Refund the tent\n +call refund/,
    );
  });

  test("counts the unpriced calls of turns that are not loaded", async () => {
    const chat = chatOf(refundedTwice("Uma"), { "session.id": "uma" });
    const [{ attributes }] = chat[3].spans;
    attributes.find(({ key }) => key === "gen_ai.request.model").value = { stringValue: "home-made" };
    await send(chat);
    expect(await open("uma", { limit: 1 })).toMatchObject({ unpricedModelCalls: 1, runs: [{ unpricedModelCalls: 0 }] });
  });

  test("spares a replay, a tool that nobody marked, and another environment", async () => {
    const chatIn = (id: string, tool = {}) => chatOf(refundedTwice(id), { "gen_ai.conversation.id": id }, tool);
    const split = chatIn("split");
    await send([
      ...chatIn("replayed", { "toolglass.tool.replayed": true }),
      ...chatIn("unmarked", { "toolglass.tool.side_effect": null }),
      ...split.slice(0, 3),
    ]);
    await send(split.slice(3), { "deployment.environment.name": "staging" });
    for (const id of ["replayed", "unmarked", "split"])
      expect(await open(id)).toMatchObject({ turns: 4, findings: [] });
  });

  test("is the same in any order of its spans, named by LangGraph's thread or linked by its history", async () => {
    const names = ["Bo", "Cy", "Di", "Ed"];
    const chats = names.map((name, index) =>
      chatOf(refundedTwice(name), index % 2 ? { "langsmith.metadata.thread_id": name } : {}),
    );
    const spans = spansOf(chats.flat());
    const [shuffled] = fc.sample(fc.shuffledSubarray(spans, { minLength: spans.length }), 1);
    for (let at = 0; at < shuffled.length; at += 10) await deliver(toolglass, shuffled.slice(at, at + 10));
    for (const [index, chat] of chats.entries()) {
      const { session } = await runAt(chat[0].id);
      expect(session).toBe(index % 2 ? names[index] : `linked-${chat[0].id}`);
      expect(await open(session)).toMatchObject({ turns: 4, findings: [REPEAT] });
    }
  });

  test("links the lone calls of an app that instruments only its client", async () => {
    const calls = spansOf(chatOf(refundedTwice("Flo"))).filter(({ name }) => name === "chat");
    const lone = calls.map((span) => ({ ...span, traceId: new Trace().id, parentSpanId: "" }));
    for (const half of [lone.slice(3), lone.slice(0, 3)]) await deliver(toolglass, half);
    expect(await open((await runAt(lone[6].traceId)).session)).toMatchObject({ turns: 4, toolCalls: 3 });
  });

  test("never joins two people who opened with the same words", async () => {
    const [one, other] = [chatOf(refundedTwice("Gus").slice(0, 1)), chatOf(refundedTwice("Gus").slice(0, 2))];
    await send(other);
    expect((await runAt(other[1].id)).session).not.toBe("");
    await send(one);
    for (const { id } of [...one, ...other]) expect((await runAt(id)).session).toBe("");
  });

  test("lets an earlier turn meet a rule, even when it arrives later", async () => {
    const turn = (minutesAgo: number, tool: string, title: string) => {
      const spans = visit({
        at: Date.now() - minutesAgo * 60_000,
        tool,
        args: { title },
        model: { "session.id": "ruled" },
      });
      return deliver(toolglass, spans, { "service.name": "ruled" });
    };
    const broken = async () => (await open("ruled")).findings.map(({ subject, turn }) => `${subject} ${turn}`);
    await turn(2, "renew_loan", "Dune");
    expect(await broken()).toEqual(["look-first 0"]);
    await turn(1, "renew_loan", "Emma");
    await turn(3, "find_book", "Dune");
    expect(await broken()).toEqual(["look-first 2"]);
  });

  test("is judged the same from files", () => {
    const runs = analyseAll(chatOf(refundedTwice("Ivy")).map(({ spans }) => factsIn(spans)));
    expect(runs.map(({ findings }) => findings.length)).toEqual([0, 0, 0, 1]);
  });

  test("held in one trace has no loop where the user asked again", () => {
    const [trace, history] = [new Trace(), []];
    for (const question of ["Is it in?", "And now?", "Now?"])
      addTurn(trace, history, { question, refund: "tent", answer: "No." }, { "toolglass.tool.side_effect": null });
    trace.root();
    expect(runOf(trace).findings).toEqual([]);
  });
});

describe("a score", () => {
  const add = (input: any) => toolglass.client.call(addScoreRoute, input);
  const valuesOf = ({ scores }: any) => scores.map(({ name, value }: any) => `${name} ${value}`).sort();

  test("may come before its run, by any way in, and is replaced by its id", async () => {
    const spans = visit();
    const [{ traceId, spanId }] = spans;
    await add({ traceId, name: "thumbs", value: true, id: "vote" });
    await add({ traceId: traceId.toUpperCase(), name: "thumbs", value: false, id: "vote", comment: "Wrong shelf" });
    await expect(runAt(traceId)).rejects.toMatchObject({ status: 404 });
    expect(await toolglass.client.call(runExistsRoute, { traceId })).toEqual({ exists: false });
    const evaluation = (name: string, rest: Values) => ({ "gen_ai.evaluation.name": name, ...rest });
    const [relevance, grounded] = new Trace().add(
      "",
      {},
      {
        events: [
          ["gen_ai.evaluation.result", evaluation("relevance", { "gen_ai.evaluation.score.value": 0.25 })],
          ["gen_ai.evaluation.result", evaluation("grounded", { "gen_ai.evaluation.score.label": "fail" })],
        ],
      },
    ).events;
    spans[0].events = [relevance];
    const logRecords = [{ ...grounded, eventName: grounded.name, traceId, spanId }];
    for (const _ of "12") await toolglass.post({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }, "/v1/logs");
    await deliver(toolglass, spans);
    await toolglass.client.call(reviewRoute, { traceId, value: true });
    init({ url: toolglass.url, patchFetch: false });
    for (const value of [1, 2])
      score({ traceId, name: "stars", value, id: "stars", comment: "Write to ada@example.com" });
    expect(await flush(30_000)).toBe(true);

    const run = await runAt(traceId);
    expect(valuesOf(run)).toEqual(["grounded false", "relevance 0.25", "review true", "stars 2", "thumbs false"]);
    expect(JSON.stringify(run.scores)).not.toContain("ada@");
    expect(run.spanCount).toBe(spans.length);
    expect(await toolglass.client.call(runExistsRoute, { traceId })).toEqual({ exists: true });
    for (const bad of [
      { name: "x", value: 1 },
      { traceId, name: "x", value: "good" },
      { traceId: "1", name: "x", value: 1 },
    ])
      await expect(add(bad)).rejects.toMatchObject({ status: 400 });
  });

  test("is a filter, a measure and an alert condition, and shows what sets bad runs apart", async () => {
    const [good, bad] = [many(10, () => visit()), many(8, () => visit({ tool: "renew_loan", result: "Error: no" }))];
    await deliver(toolglass, [...good, ...bad, ...visit({ result: "Error: nobody scored this" })], {
      "service.name": "rated",
    });
    for (const [spans, value] of [
      [good, 5],
      [bad, 1],
    ] as const)
      for (const traceId of new Set(spans.map((span) => span.traceId))) score({ traceId, name: "stars", value });
    await flush(30_000);
    await toolglass.settled();

    const { client } = toolglass;
    const about = { service: "rated", score: "stars" };
    expect((await client.call(runsRoute, { ...about, below: 3 })).runs).toHaveLength(8);
    expect((await client.call(runsRoute, { ...about, value: "5" })).runs).toHaveLength(10);
    await expect(client.call(runsRoute, { below: 3 })).rejects.toMatchObject({ status: 400 });
    expect(await client.query({ ...about, source: "scores", measures: ["scores", "average", "lowest"] })).toEqual([
      { scores: 18, average: 58 / 18, lowest: 1 },
    ]);
    const { differences } = await client.call(scoreContrastRoute, { ...about, below: 3 });
    const apart = differences.filter(({ standsOut }) => standsOut);
    expect(apart.map(({ dimension }) => dimension).sort()).toEqual(["finding", "path", "tool"]);
    expect(apart[0]).toMatchObject({ hit: { count: 8, total: 8 }, others: { count: 0, total: 10 } });
    await until(async () => (await client.call(alertsRoute, {})).alerts.length > 0);
    expect((await client.call(alertsRoute, {})).alerts).toMatchObject([
      {
        summary: expect.stringContaining("The average of 18 scores is 3.22"),
        path: expect.stringContaining("name=stars"),
      },
    ]);
  });

  test("of a session stays on its last turn while plain turns come one by one, and through reanalysis", async () => {
    const chat = chatOf(
      [..."abcde"].map((word) => ({ question: word, answer: word.toUpperCase() })),
      { "session.id": "ida" },
    );
    await add({ sessionId: "ida", name: "patient", value: true });
    const scored = async () =>
      (await toolglass.client.call(runsRoute, { score: "patient" })).runs.map(({ traceId }) => traceId);
    for (const turn of chat) {
      await send([turn]);
      expect(await scored()).toEqual([turn.id]);
    }
    await command(toolglass, "reanalyze");
    expect(await scored()).toEqual([chat[4].id]);
  });

  test("of a session moves on from a lone call whose own analysis is still to come", async () => {
    const loneCall = (minutesAgo: number, reason: string) => {
      const trace = new Trace(Date.now() - minutesAgo * 60_000);
      const call = trace.add("chat", {
        "gen_ai.operation.name": "chat",
        "gen_ai.response.id": trace.id,
        "gen_ai.response.finish_reasons": [reason],
        "session.id": "jo",
      });
      return { trace, call: Object.assign(call, { parentSpanId: "" }) };
    };
    const [first, second] = [loneCall(2, "stop"), loneCall(1, "tool_calls")];
    await add({ sessionId: "jo", name: "brief", value: true });
    await send([first.trace]);
    // A large run waits for a round of its own, so the second call is linked first.
    const step = first.trace.add("step", { note: " ".repeat(2 ** 20) }, { parent: first.call });
    await deliver(toolglass, [step, second.call]);
    expect((await toolglass.client.call(runsRoute, { score: "brief" })).runs).toMatchObject([
      { traceId: second.trace.id },
    ]);
  });

  test.runIf(IS_LONG)(
    "of a run or a session survives reanalysis and a backup, and goes when they are deleted",
    async () => {
      const chat = chatOf(refundedTwice("Hal"), { "session.id": "hal", "user.id": "hal" });
      await add({ sessionId: "hal", name: "solved", value: false, comment: "Quillon is cross" });
      await add({ traceId: chat[0].id, name: "thumbs", value: true });
      for (const half of [chat.slice(0, 2), chat.slice(2)]) await send(half);

      const [folder, restored] = [newFolder(), await startToolglass()];
      onTestFinished(() => restored.stop().then(() => rmSync(folder, { recursive: true })));
      await command(toolglass, "reanalyze");
      await command(toolglass, "backup", join(folder, "backup"));
      await command(restored, "restore", join(folder, "backup"));
      for (const { client } of [toolglass, restored]) {
        const session = await client.call(transcriptRoute, { id: "hal" });
        expect([valuesOf(session), session.findings]).toMatchObject([["solved false", "thumbs true"], [REPEAT]]);
        expect(session.scores[0].comment).toBe("Quillon is cross");
        expect((await client.call(runsRoute, { score: "solved", value: "false" })).runs).toMatchObject([
          { traceId: chat[3].id },
        ]);
      }

      await command(restored, "delete", "--user", "hal");
      await expect(restored.client.call(transcriptRoute, { id: "hal" })).rejects.toMatchObject({ status: 404 });
      const again = restored.client.call(addScoreRoute, { sessionId: "hal", name: "solved", value: true });
      await expect(again).rejects.toMatchObject({ status: 409 });
    },
  );
});

test.runIf(IS_LONG)(
  "expiry leaves a session its findings and scores but no words, and age leaves its alert no name",
  async () => {
    const store = newStore();
    onTestFinished(() => rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true }));
    const alerts = { every: "500ms", rules: [{ name: "New", when: "new_problem", window: "2h" }] };
    async function after(days: number, retention: object, use: (collector: Toolglass) => Promise<unknown>) {
      const collector = await startToolglass({ store, config: { alerts, retention }, env: later(days * DAY) });
      await use(collector).finally(() => collector.stop());
    }
    const chat = chatOf(refundedTwice("Quillon"), { "session.id": "old" });

    await after(0, {}, async (collector) => {
      for (const target of [{ sessionId: "old" }, { traceId: chat[0].id }])
        await collector.client.call(addScoreRoute, { ...target, name: "stars", value: 2, comment: "Quillon is cross" });
      await deliver(collector, spansOf(chat));
      await until(async () => (await collector.client.call(alertsRoute, {})).alerts[0]?.summary.includes("refund"));
    });
    await after(3, { contentDays: 1 }, async ({ client, output }) => {
      await until(() => output().includes("Removed the content of old runs"));
      const session = await client.call(transcriptRoute, { id: "old" });
      expect(session).toMatchObject({ turns: 4, findings: [REPEAT], scores: [{ value: 2 }, { value: 2 }] });
      expect(session.runs[3].findings).toHaveLength(1);
      expect(await client.call(runExistsRoute, { traceId: chat[0].id })).toEqual({ exists: true });
      expect(JSON.stringify(session)).not.toContain("Quillon");
    });
    await after(3, { days: 2 }, ({ output }) => until(() => output().includes("Removed old runs")));
    expect(await allRows(store)).not.toMatch(/Quillon|refund/);
  },
);
