import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { Output } from "@toolglass/telemetry/otlp/cursor";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { newFolder } from "../../../test/harness.ts";
import { until } from "../../test/stores.ts";
import { type Database, type Storage, select } from "./database.ts";
import { openEmbedded } from "./embedded.ts";
import { erase } from "./erase.ts";
import { migrate } from "./migrate.ts";
import { raw, sql } from "./sql.ts";

const folder = newFolder();
const journal = join(folder, "journal/default");
let storage: Storage;
let db: Database;

beforeAll(async () => {
  storage = await openEmbedded(folder);
  db = await storage.open("default");
  await migrate(db);
});
beforeEach(() => db.run(sql`TRUNCATE TABLE spans`, "upkeep"));
afterAll(() => rmSync(folder, { recursive: true }));

const add = (batch: number, records = "") => {
  const data = [new Output().copy(Buffer.alloc(16)).uint64(1).uint64(batch).text(records).written()];
  return db.insert(
    { table: "spans", columns: "trace_id, writer, batch, records", format: "RowBinary", data },
    "ingest",
  );
};
const batches = async (from = "spans") =>
  (await select<any>(db, raw(`SELECT batch FROM ${from} ORDER BY batch`))).map(({ batch }) => batch);
const range = (length: number) => Array.from({ length }, (_, index) => index);

test.for(["spans", "`spans`", "toolglass.spans AS s", "(SELECT spans.batch AS batch FROM\nspans)"])(
  "a query of %s sees what was acknowledged",
  async (from) => {
    await add(7);
    expect(await batches(from)).toEqual([7]);
    expect(readdirSync(journal)).toEqual([]);
  },
);

test("inserts wait in one private file, also while other tables are read, and then go to the table unasked", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  await Promise.all([add(1), add(2)]);
  await select(db, sql`SELECT sum(length(spans.offset)) AS \`spans\` FROM slices`);
  expect(readdirSync(journal).map((name) => statSync(join(journal, name)).mode & 0o777)).toEqual([0o600]);
  vi.runAllTimers().useRealTimers();
  await until(() => readdirSync(journal).length === 0);
  expect(await batches()).toEqual([1, 2]);
});

test("erasing reaches rows that were still waiting", async () => {
  await Promise.all([add(1), add(2)]);
  await erase(db, "spans", sql`batch = 1`);
  expect([readdirSync(journal), await batches()]).toEqual([[], [2]]);
});

test("among writers and readers, each read has all that came before it, and no row is stored twice", async () => {
  const acknowledged: number[] = [];
  const write = async (writer: number) => {
    for (const batch of range(40).map((turn) => 3 * turn + writer)) {
      await add(batch, "x".repeat(batch % 10 === 0 ? 5_000_000 : 100));
      const before = [...acknowledged, batch];
      acknowledged.push(batch);
      if (writer === 0 && batch % 45 === 0) expect(await batches()).toEqual(expect.arrayContaining(before));
    }
  };
  await Promise.all(range(3).map(write));
  expect(await batches()).toEqual(range(120));
});

test("while the table takes nothing, reads fail and the journal stays bounded, and afterwards nothing is lost", async () => {
  await db.run(sql`ALTER TABLE spans ADD CONSTRAINT closed CHECK batch > 100`, "upkeep");
  let taken = 0;
  await expect(async () => {
    for (; taken < 100; taken++) await add(taken, "x".repeat(5_000_000));
  }).rejects.toMatchObject({ fault: "unavailable" });
  expect(readdirSync(journal)).toHaveLength(2);
  await expect(batches()).rejects.toMatchObject({ fault: "unavailable" });
  const other = await storage.open("other");
  await other.run(raw("ALTER TABLE toolglass.spans DROP CONSTRAINT closed"), "upkeep");
  await until(() => readdirSync(journal).length === 0);
  expect(await batches()).toEqual(range(taken));
});

test("a workspace that is opened again does not bring back what was erased since", async () => {
  await add(1);
  const again = await storage.open("default");
  await erase(db, "spans", sql`1`);
  expect(await select(again, sql`SELECT batch FROM spans`)).toEqual([]);
});

test("closing leaves no file", async () => {
  await add(1);
  await storage.close();
  expect(readdirSync(journal)).toEqual([]);
});
