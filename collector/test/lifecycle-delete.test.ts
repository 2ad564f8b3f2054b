import { rmSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newStore, startToolglass, type Toolglass } from "../../test/harness.ts";
import { linked, requestOfRuns, telling } from "./lifecycle-runs.ts";
import { allRows, answersOf, askStore, command, deliver, tableRows, until } from "./stores.ts";
import { FIRST_DAY, HOUR, runs } from "./traffic.ts";

const at = FIRST_DAY + HOUR - 2500;
const kept = [...fc.sample(runs, 20), telling("Keeper", at, { "user.id": "keeper" }), linked("Linker", at)];
const ofUser = [telling("Amara", at, { "user.id": "amara's" }), linked("Bertil", at, { "user.id": "amara's" })];
const ofSession = telling("Chidi", at, { "session.id": "chidi-chat" });
const ofService = telling("Dagny", at + 30 * HOUR, {}, "dagny-bot");
const byId = linked("Eskil", at);
const doomed = [...ofUser, ofSession, ofService, byId];
const SECRETS = /amara|bertil|chidi|dagny|eskil/i;

const store = newStore();
let collector: Toolglass;
let expected: unknown;

beforeAll(async () => {
  collector = await startToolglass({ store });
  await deliver(collector, requestOfRuns(...kept));
  expected = await answersOf(collector);
  await until(() => tableRows(collector, "rollup_marks"));
  // Twice, so that there are replaced versions of their rows.
  await deliver(collector, requestOfRuns(...doomed));
  await deliver(collector, requestOfRuns(...doomed));
});
afterAll(async () => {
  await collector.stop();
  rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true });
});

test("a dry run only counts, and a selection must be one thing", async () => {
  expect(await command(collector, "delete", "--user", "amara's", "--dry-run")).toEqual({
    status: 0,
    output: "Would delete 2 runs of the user amara's.",
  });
  const { status, output } = await command(collector, "delete", "--user", "a", "--service", "desk");
  expect([status, output]).toEqual([2, expect.stringContaining("exactly one of")]);
});

test("deleted runs leave every answer as if they had never come", async () => {
  const deleted = await Promise.all(
    [
      ["--user", "amara's"],
      ["--session", "chidi-chat"],
      ["--service", "dagny-bot"],
      ["--run", byId.traceIds[2].toUpperCase()],
      ["--user", "amara"],
    ].map(async (selection) => JSON.parse((await command(collector, "delete", "--json", ...selection)).output).runs),
  );
  expect(deleted).toEqual([2, 1, 1, 1, 0]);
  expect(await answersOf(collector)).toEqual(expected);
  for (const id of doomed.flatMap(({ traceIds }) => traceIds))
    expect((await fetch(`${collector.url}/api/v1/runs/${id}`)).status).toBe(404);
});

test("nothing of them is left in any table, and a resend after a restart is refused", async () => {
  await collector.stop();
  collector = await startToolglass({ store });
  const reply = await collector.post(requestOfRuns(...doomed, ...kept));
  expect((await reply.json()).partialSuccess).toEqual({
    rejectedSpans: doomed.flatMap(({ script }) => script.spans).length,
    errorMessage: expect.stringContaining("was deleted"),
  });
  await collector.settled();
  expect(await answersOf(collector)).toEqual(expected);

  await collector.stop();
  const rows = await allRows(store);
  expect(rows).toContain("Keeper is not a member");
  expect(SECRETS.exec(rows)?.[0]).toBeUndefined();
});

test("reanalysis removes the rows of a run that now has another key", async () => {
  const underAnotherKey = "SELECT * REPLACE (reverse(run_key) AS run_key) FROM (SELECT * FROM slices FINAL)";
  await askStore(store, `INSERT INTO slices ${underAnotherKey}`);
  collector = await startToolglass({ store });
  expect(await answersOf(collector)).not.toEqual(expected);
  expect(await command(collector, "reanalyze")).toMatchObject({ status: 0 });
  expect(await answersOf(collector)).toEqual(expected);
  await collector.stop();
});

test("a deletion that was ordered just before a crash is finished afterwards", async () => {
  const keeper = kept.at(-2)?.script.id;
  await askStore(store, `INSERT INTO sweeps (id, fate, traces) SELECT 1, 'deleted', [unhex('${keeper}')]`);
  collector = await startToolglass({ store });
  await until(async () => (await (await fetch(`${collector.url}/api/v1/deletions`)).json()).pending === 0);
  await collector.stop();
  expect(/.{0,60}keeper.{0,60}/i.exec(await allRows(store))?.[0]).toBeUndefined();
});
