import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { newStore, type Options, startToolglass } from "../../test/harness.ts";
import { IS_LONG } from "../../test/long.ts";
import { STORAGE_FORMAT } from "../src/store/migrate.ts";
import { FIXTURES, lastingAnswersOf } from "./format-fixtures.ts";
import { requestOfRuns, telling } from "./lifecycle-runs.ts";
import { allRows, askStore, command, deliver, killOnce } from "./stores.ts";

async function started(options?: Options) {
  const collector = await startToolglass(options);
  onTestFinished(async () => void (await collector.stop()));
  return collector;
}

function embeddedStore(format?: number) {
  const store = newStore([]);
  const folder = store.TOOLGLASS_DATA_DIR;
  onTestFinished(() => rmSync(folder, { recursive: true }));
  if (format) execFileSync("tar", ["-xzf", join(FIXTURES, `format-${format}`, "store.tar.gz"), "-C", folder]);
  return store;
}

const FORMATS = readdirSync(FIXTURES).flatMap((name) => /^format-(\d+)$/.exec(name)?.slice(1).map(Number) ?? []);

describe.for(FORMATS)("format %i", (format) => {
  const file = (name: string) => join(FIXTURES, `format-${format}`, name);
  const { deletedTraceId, answers } = JSON.parse(readFileSync(file("expected.json"), "utf8"));

  test("a store opens with its answers and its tombstones, and takes new spans", async () => {
    const collector = await started({ store: embeddedStore(format) });
    await collector.settled();
    expect(await lastingAnswersOf(collector)).toEqual(answers);

    const [fresh, late] = [telling("Noor", Date.now()), telling("Dora", Date.now())];
    for (const span of late.script.spans) span.traceId = deletedTraceId;
    await collector.post(requestOfRuns(late));
    await deliver(collector, requestOfRuns(fresh));
    expect((await lastingAnswersOf(collector)).overview.runs).toBe(answers.overview.runs + 1);
  });

  test.runIf(IS_LONG && format < STORAGE_FORMAT)(
    "kills while its tables change, and while its runs are analysed again, lose nothing",
    async () => {
      const store = embeddedStore(format);
      const hasChanged = () =>
        readFileSync(join(store.TOOLGLASS_DATA_DIR, "clickhouse/metadata/toolglass/spans.sql"), "utf8").includes(
          "`size`",
        );
      await killOnce(hasChanged, store);
      await killOnce((output) => output.includes("Analysing the stored runs again"), store);
      const collector = await started({ store });
      await collector.settled();
      expect(await lastingAnswersOf(collector)).toEqual(answers);
    },
  );

  test("a backup restores", async () => {
    const collector = await started();
    expect(await command(collector, "restore", file("store.backup"))).toMatchObject({ status: 0 });
    expect(await lastingAnswersOf(collector)).toEqual(answers);
  });
});

test("a store from a newer version is refused untouched", async () => {
  const store = embeddedStore(1);
  await askStore(store, `INSERT INTO migrations VALUES (${STORAGE_FORMAT + 1}, 1)`);
  const rows = async () => (await allRows(store)).split("\n").sort();
  const before = await rows();
  await expect(startToolglass({ store })).rejects.toThrow(/^The store has format \d+, from a newer Toolglass.*$/);
  expect(await rows()).toEqual(before);
});

test("a data folder is made private, serves one process, and holds no log tables", async () => {
  const store = embeddedStore();
  const folder = store.TOOLGLASS_DATA_DIR;
  chmodSync(folder, 0o755);
  const collector = await started({ store });
  expect(statSync(folder).mode & 0o777).toBe(0o700);

  const port = new URL(collector.url).port;
  const printed = (options: Options) => startToolglass(options).catch(({ message }) => message);
  expect(
    await Promise.all([printed({ store }), printed({ store: embeddedStore(), env: { TOOLGLASS_PORT: port } })]),
  ).toEqual([
    `Another Toolglass is using the data folder ${folder}: stop it, or set TOOLGLASS_DATA_DIR.`,
    `Port ${port} is in use: stop what holds it, or set TOOLGLASS_PORT.`,
  ]);

  await deliver(collector, requestOfRuns(telling("Noor", Date.now())));
  await collector.stop();
  expect(await askStore(store, "SELECT DISTINCT database FROM system.parts")).toBe("toolglass\n");
});
