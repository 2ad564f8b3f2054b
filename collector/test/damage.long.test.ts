import { randomBytes } from "node:crypto";
import { cpSync, readFileSync, readlinkSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { statusRoute } from "@toolglass/core/api/admin";
import { runsRoute } from "@toolglass/core/api/runs";
import { overviewRoute } from "@toolglass/core/api/summaries";
import { CHUNK_COLUMNS } from "@toolglass/telemetry/otlp/chunk";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Script } from "../../test/dialects/script.ts";
import { ALL_TIME, newFolder, newStore, startToolglass, type Toolglass } from "../../test/harness.ts";
import { JournalFile } from "../src/store/journal-file.ts";
import { requestOfRuns, telling } from "./lifecycle-runs.ts";
import { allThatIsStored, filesIn } from "./on-disk.ts";
import { answersOf, askStore, command, deliver, tableRows, until } from "./stores.ts";
import { FIRST_DAY } from "./traffic.ts";

// One part of `spans` holds three megabytes, which ClickHouse keeps in several blocks. Each test harms a copy.

const bulky = Array.from({ length: 150 }, (_, index) => {
  const script = new Script(undefined, FIRST_DAY + index * 1000);
  script.model({ question: `Needle ${randomBytes(60).toString("hex")} ${"in a haystack ".repeat(1500)}` });
  script.root({ "user.id": index % 2 ? "odd" : "even" });
  return { script, service: "desk" };
});
const amara = telling("Amara", FIRST_DAY, { "user.id": "amara" });
const SPANS = 2 * bulky.length + amara.script.spans.length;

const [sound, folder] = [newStore([]), newFolder()];
const earlierBackup = join(folder, "earlier.backup");

beforeAll(async () => {
  const collector = await startToolglass({ store: sound });
  await deliver(collector, requestOfRuns(...bulky, amara));
  expect(await command(collector, "backup", earlierBackup)).toMatchObject({ status: 0 });
  await collector.stop();
});
afterAll(() => {
  for (const path of [folder, sound.TOOLGLASS_DATA_DIR]) rmSync(path, { recursive: true });
});

function copyOfStore(name: string) {
  const copy = join(folder, name);
  cpSync(sound.TOOLGLASS_DATA_DIR, copy, { recursive: true, verbatimSymlinks: true });
  const largestOf = (table: string) => {
    const tables = join(copy, "clickhouse/data/toolglass");
    return filesIn(resolve(tables, readlinkSync(join(tables, table))))
      .filter((file) => file.endsWith("data.bin"))
      .sort((a, b) => statSync(b).size - statSync(a).size)[0];
  };
  return { store: { TOOLGLASS_DATA_DIR: copy }, largestOf };
}

const zero = (file: string, bytes = readFileSync(file)) =>
  writeFileSync(file, bytes.fill(0, bytes.length >> 1, Math.min(bytes.length, (bytes.length >> 1) + 512)));
const readiness = async ({ url }: Toolglass) => {
  const reply = await fetch(`${url}/readyz`);
  return [reply.status, (await reply.json()).message];
};
const spansIn = async ({ client }: Toolglass) => (await client.call(overviewRoute, ALL_TIME)).spans;

test("a part that was cut short is reported with its loss, and a repair and a backup make the store whole", async ({
  onTestFinished,
}) => {
  const { store, largestOf } = copyOfStore("cut");
  truncateSync(largestOf("spans"), Math.floor(statSync(largestOf("spans")).size * 0.8));
  const collector = await startToolglass({ store });
  onTestFinished(async () => void (await collector.stop()));
  const [status, message] = await readiness(collector);
  await collector.settled();
  const lost = SPANS - (await spansIn(collector));
  expect(lost).toBeGreaterThan(0);
  expect(lost).toBeLessThan(SPANS * 0.75);
  expect([status, message]).toEqual([503, expect.stringContaining(`Lost: at least ${lost} spans of`)]);

  expect(await command(collector, "backup", join(folder, "cut.backup"))).toEqual({
    status: 1,
    output: expect.stringMatching(/^Saved.*Lost: at least.*keep the earlier ones/s),
  });
  expect(await command(collector, "repair")).toEqual({
    status: 0,
    output: expect.stringMatching(/Lost: at least.*The store is repaired/s),
  });
  expect(await readiness(collector)).toEqual([200, undefined]);
  await command(collector, "restore", earlierBackup);
  expect(await spansIn(collector)).toBe(SPANS);
});

/** Puts every stored row into the journal, one entry for each, as a kill may leave it. */
async function journalOf(store: { TOOLGLASS_DATA_DIR: string }): Promise<string> {
  const rows = await askStore(store, `SELECT hex(formatRow('RowBinary', ${CHUNK_COLUMNS})) FROM spans`);
  const file = JournalFile.newIn(join(store.TOOLGLASS_DATA_DIR, "journal/default"));
  for (const row of rows.trim().split("\n"))
    await file.append({ table: "spans", columns: CHUNK_COLUMNS, format: "RowBinary", data: [Buffer.from(row, "hex")] });
  await file.close();
  return file.path;
}

test("of a journal that a kill left, exactly the rows that had not reached their table are added", async ({
  onTestFinished,
}) => {
  const [{ store }, { store: untouched }] = [copyOfStore("twice"), copyOfStore("once")];
  await journalOf(store);
  await askStore(store, "ALTER TABLE spans DELETE WHERE cityHash64(trace_id) % 2 SETTINGS mutations_sync = 1");
  const [collector, other] = [await startToolglass({ store }), await startToolglass({ store: untouched })];
  onTestFinished(async () => void (await Promise.all([collector.stop(), other.stop()])));
  await collector.settled();
  expect(await command(collector, "reanalyze")).toMatchObject({ status: 0 });
  await Promise.all([collector.settled(), other.settled()]);
  expect(await tableRows(collector, "spans")).toBe(await tableRows(other, "spans"));
  expect(await answersOf(collector)).toEqual(await answersOf(other));
  expect(await readiness(collector)).toEqual([200, undefined]);
});

test("a damaged part does not keep a journal from its table, nor the journal the part from its repair", async ({
  onTestFinished,
}) => {
  const { store, largestOf } = copyOfStore("both");
  await journalOf(store);
  writeFileSync(largestOf("spans"), readFileSync(largestOf("spans")).fill(0, 0, 512));
  const collector = await startToolglass({ store });
  onTestFinished(async () => void (await collector.stop()));
  await collector.settled();
  expect(await command(collector, "repair")).toMatchObject({ status: 0 });
  await collector.settled();
  expect(await spansIn(collector)).toBe(SPANS);
});

test("a damaged journal is reported with its loss, and the rest of it is kept", async ({ onTestFinished }) => {
  const { store } = copyOfStore("journal");
  zero(await journalOf(store));
  await askStore(store, "TRUNCATE TABLE spans");
  const collector = await startToolglass({ store });
  onTestFinished(async () => void (await collector.stop()));
  const [status, message] = await readiness(collector);
  await collector.settled();
  const lost = SPANS - (await spansIn(collector));
  expect(lost).toBeLessThan(20);
  expect([status, message]).toEqual([503, expect.stringContaining(`Lost: at least ${lost} spans of`)]);
  expect(await command(collector, "repair")).toMatchObject({ status: 0 });
  expect(await readiness(collector)).toEqual([200, undefined]);
});

test("zeroed bytes, also in a running store, block neither search nor deletion", async ({ onTestFinished }) => {
  const { store, largestOf } = copyOfStore("zeroed");
  for (const table of ["migrations", "slices"]) zero(largestOf(table));
  const collector = await startToolglass({ store });
  onTestFinished(async () => void (await collector.stop()));
  const damage = async () => (await collector.client.call(statusRoute, {}).catch(() => ({ damage: [] }))).damage;
  await until(async () => (await damage()).some(({ message }) => message.includes("table slices")));
  await collector.settled();
  expect(await spansIn(collector)).toBe(SPANS);

  zero(largestOf("spans"));
  const search = () => collector.client.call(runsRoute, { ...ALL_TIME, text: "needle", limit: 1000 });
  await expect(search()).rejects.toThrow("The store is damaged");
  expect(await command(collector, "delete", "--user", "even")).toMatchObject({ status: 0 });
  await command(collector, "delete", "--user", "amara");
  await collector.settled();
  expect((await damage()).filter(({ message }) => message.includes("table spans"))).toHaveLength(1);
  const { runs } = await search();
  expect(runs.length).toBeGreaterThan(bulky.length / 5);
  expect((await collector.client.call(runsRoute, { ...ALL_TIME, user: "even" })).runs).toEqual([]);
  await collector.stop();
  expect(/.{0,40}amara.{0,40}/is.exec(await allThatIsStored(store))?.[0]).toBeUndefined();
});
