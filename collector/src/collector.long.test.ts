import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { recordOf, requestOfRecords, scoresTraceOf } from "@toolglass/core/score-records";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { requestOf, type SentSpan, type Trace } from "../../test/dialects/trace.ts";
import { COMMAND, newStore } from "../../test/harness.ts";
import { chatOf, refundedTwice } from "../test/chat.ts";
import { linked } from "../test/lifecycle-runs.ts";
import { RunTasks } from "./analyze/run-tasks.ts";
import { readSettings } from "./base/settings.ts";
import { Collector } from "./collector.ts";
import { commonsOf } from "./commons.ts";
import { readConfig, workspaceRulesOf } from "./config.ts";
import { deleteRuns } from "./retention/delete.ts";
import { keepVerdicts } from "./retention/expire-content.ts";
import { ownedRowsOf, readOwnedRows } from "./store/backups.ts";
import { type Database, type Storage, select } from "./store/database.ts";
import { openEmbedded } from "./store/embedded.ts";
import { erase } from "./store/erase.ts";
import { migrate } from "./store/migrate.ts";
import { openServers } from "./store/server.ts";
import { idOf, sql } from "./store/sql.ts";

// A collector in this process and without its timers, so that each test says in which order things happen.

vi.mock("node:worker_threads", async (original) => {
  const threads = await original<{ Worker: typeof Worker }>();
  class Bundled extends threads.Worker {
    constructor(_: URL, options: object) {
      super(join(dirname(COMMAND), "analysis-thread.js"), { ...options, execArgv: [] });
    }
  }
  return { ...threads, Worker: Bundled };
});

const { TOOLGLASS_DATA_DIR: folder, TOOLGLASS_CLICKHOUSE_URL: servers, TOOLGLASS_CLICKHOUSE_CLUSTER } = newStore();
let [storage, db, commons, collector] = [] as unknown as [Storage, Database, ReturnType<typeof commonsOf>, Collector];

async function reanalyse() {
  await collector.reanalyser.rebuild();
  while (await collector.reanalyser.step());
}

beforeAll(async () => {
  const urls = servers?.split(",").map((url) => new URL(url));
  storage = await (urls ? openServers(urls, TOOLGLASS_CLICKHOUSE_CLUSTER) : openEmbedded(folder));
  db = await storage.open("default");
  await migrate(db);
  const config = readConfig(undefined);
  commons = commonsOf(db, workspaceRulesOf(config));
  collector = new Collector(db, commons, readSettings({ TOOLGLASS_DATA_DIR: folder }), config);
  await reanalyse();
});
afterAll(async () => {
  await collector.sweeper.finish();
  await Promise.all(Object.values(commons.threads).map((thread) => thread.stop()));
  await storage.close();
  rmSync(folder, { recursive: true });
});

/** Returns once no more than `othersPending` traces are left to analyse. */
async function accept(signal: "traces" | "logs", request: string, othersPending = 0) {
  const { refused } = await collector.ingest.accept({ signal, format: "json", body: Buffer.from(request) });
  expect(refused).toBe(0);
  await collector.scheduler.until(() => collector.scheduler.backlog.size <= othersPending);
}

const send = (spans: SentSpan[]) => accept("traces", requestOf(spans));
const spansOf = (traces: Trace[]) => traces.flatMap(({ spans }) => spans);
const score = (traceId: string, name: string, value: number, session?: string) =>
  accept("logs", requestOfRecords([recordOf(traceId, { id: name, name, value, comment: "", session })]));
const scoreSession = (session: string, value = 1) => score(scoresTraceOf(session), session, value, session);

/** Each score of that name that the measures count, as its trace and value. */
async function counted(name: string) {
  const query = sql`SELECT lower(hex(trace_id)) AS id, value FROM slices FINAL
    ARRAY JOIN scores.name AS name, scores.value AS value WHERE name = ${name}`;
  return (await select<{ id: string; value: number }>(db, query)).map(({ id, value }) => [id, value]);
}

const plainChat = (name: string, root = {}) =>
  chatOf(
    [..."abc"].map((word) => ({ question: `${name} ${word}`, answer: word })),
    root,
  );

async function expire(traceIds: string[]) {
  const tasks = new RunTasks(db, commons.threads.read, "upkeep", collector.setAside);
  for (const runs of await keepVerdicts(db, tasks, traceIds)) await collector.sweeper.order("expired", runs);
  await collector.sweeper.finish();
}

async function remove(by: "run" | "user", value: string) {
  await deleteRuns(db, collector.sweeper, { by, value, aliases: [], dryRun: false });
  await collector.sweeper.finish();
}

/** Holds up an insert into the table, after `skipped` others. Resolves once it waits, to what lets it go. */
function holdInsert(table: string, skipped = 0): Promise<() => void> {
  const insert = db.insert;
  return new Promise((onHeld) => {
    db.insert = async (rows, lane) => {
      if (rows.table === table && skipped-- === 0) await new Promise<void>((release) => onHeld(release));
      return insert.call(db, rows, lane);
    };
  });
}

test("a session's score counts once, with its last turn, whichever turns have lost their content", async () => {
  const [first, second, third] = plainChat("Ann", { "session.id": "ann" });
  await send(first.spans);
  await score(first.id, "own", 7);
  await expire([first.id]);
  await scoreSession("ann", 1);
  expect(await counted("ann")).toEqual([[first.id, 1]]);
  await scoreSession("ann", 0.1);
  expect(await counted("ann")).toEqual([[first.id, 0.1]]);
  await send(second.spans);
  await expire([second.id, scoresTraceOf("ann")]);
  await send(third.spans);
  expect(await counted("ann")).toEqual([[third.id, 0.1]]);
  await remove("run", third.id);
  await reanalyse();
  expect([await counted("ann"), await counted("own")]).toEqual([[[second.id, 0.1]], [[first.id, 7]]]);
});

test("a session's score moves back when its last turn is deleted, and leaves its turn when it is deleted", async () => {
  const chat = plainChat("Ben", { "session.id": "ben" });
  chat[0].spans.at(-1).attributes.push({ key: "user.id", value: { stringValue: "ben" } });
  await send(spansOf(chat));
  await scoreSession("ben");
  await remove("run", chat[2].id);
  expect(await counted("ben")).toEqual([[chat[1].id, 1]]);
  await remove("user", "ben");
  expect(await counted("ben")).toEqual([]);
});

test("a linked run that is written just after its deletion goes again whole", async () => {
  const calls = linked("Cat", Date.now() - 60_000, { "session.id": "cat-chat" }).script.spans;
  await send(calls);
  const held = holdInsert("turns");
  const analysis = collector.analyser.analyse([calls[0].traceId]);
  const release = await held;
  await remove("run", calls[0].traceId);
  release();
  await analysis;
  await collector.sweeper.finish();
  expect(await select(db, sql`SELECT key FROM turns WHERE summary LIKE '%cat-chat%'`)).toEqual([]);
});

test("of two rounds that write one turn, the one that writes its slices last does not leave them stale", async () => {
  const [, turn] = chatOf(refundedTwice("Dan"), { "session.id": "dan" });
  await send(turn.spans);
  await scoreSession("dan");
  // A round first writes a run as if it were alone, and by then the other has put the score back.
  const held = holdInsert("slices");
  const slow = collector.analyser.analyse([turn.id]);
  const release = await held;
  const otherHeld = holdInsert("turns", 1);
  const other = collector.analyser.analyse([turn.id]);
  const releaseOther = await otherHeld;
  const insert = db.insert;
  db.insert = async (rows, lane) => {
    await insert.call(db, rows, lane);
    if (rows.table !== "turns") return;
    db.insert = insert;
    releaseOther();
    await other;
  };
  release();
  await slow;
  expect(await counted("dan")).toEqual([[turn.id, 1]]);
});

test("a linked run that gains a call while its session's score is put on it keeps the call", async () => {
  const calls = linked("Eva", Date.now() - 60_000, { "session.id": "eva" }).script.spans;
  await send(calls.slice(0, 2));
  const held = holdInsert("slices");
  const scoring = scoreSession("eva");
  const release = await held;
  // The call's round either overtakes the held one, or waits for it.
  const sending = accept("traces", requestOf(calls.slice(2)), 1);
  await Promise.race([sending, sleep(1000)]);
  release();
  await Promise.all([scoring, sending]);
  const query = sql`SELECT max(model_call_count) AS calls FROM slices FINAL WHERE session = 'eva'`;
  expect([await select(db, query), await counted("eva")]).toEqual([[{ calls: 3 }], [[calls[0].traceId, 1]]]);
});

test("a session's score moves back when the link of its last turn falls into doubt", async () => {
  const chat = plainChat("Flo");
  await send(spansOf(chat));
  await scoreSession(`linked-${chat[0].id}`);
  await send(plainChat("Flo")[2].spans);
  const last = sql`SELECT lower(hex(trace_id)) AS id FROM slices FINAL
    WHERE session = ${`linked-${chat[0].id}`} ORDER BY run_start DESC LIMIT 1`;
  expect(await select(db, last)).toEqual([{ id: chat[1].id }]);
  expect(await counted(`linked-${chat[0].id}`)).toEqual([[chat[1].id, 1]]);
});

test("a scored session that is linked by its history settles after it has lost chunks", async () => {
  const chat = plainChat("Fay");
  for (const _ of "123") await send(spansOf(chat));
  const session = `linked-${chat[0].id}`;
  await scoreSession(session);
  const lose = async (condition: ReturnType<typeof sql>) => {
    await erase(db, "spans", condition);
    await collector.recent.load(db);
    await reanalyse();
  };
  const [{ batch }] = await select<any>(db, sql`SELECT max(batch) AS batch FROM spans WHERE signal = 1`);
  await lose(sql`batch = ${batch}`);
  await scoreSession(session, 2);
  expect(await counted(session)).toEqual([[chat[2].id, 2]]);
  await lose(sql`trace_id = ${idOf(chat[2].id)}`);
  expect(await counted(session)).toEqual([[chat[1].id, 2]]);
  // Its twin leaves every link in doubt, so the turns must leave the session.
  await send(spansOf(plainChat("Fay")));
  expect(await select(db, sql`SELECT 1 FROM slices FINAL WHERE session = ${session}`)).toEqual([]);
});

test("a backup holds a run's standing summary alone, and no version that would outrank another store's", async () => {
  const [turn] = plainChat("Gil", { "session.id": "gil" });
  await send(turn.spans);
  await scoreSession("gil");
  await collector.analyser.analyse([turn.id]);
  const rows = ownedRowsOf(await readOwnedRows(db, "turns", ["version", "summary"], sql`key = ${turn.id}`));
  expect(rows.map(({ row }) => [row.readBigUInt64LE(), row.includes("scores")])).toEqual([[0n, true]]);
});
