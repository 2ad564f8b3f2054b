// Writes a small store, and a backup of it, as this version makes them. Run it once for each new storage format:
//   npm run build && npx tsx --conditions=toolglass-source collector/test/make-format-fixture.ts
// Once a format is released, its fixture never changes.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { problemStateRoute, problemsRoute } from "@toolglass/core/api/problems";
import fc from "fast-check";
import { ALL_TIME, newStore, startToolglass } from "../../test/harness.ts";
import { STORAGE_FORMAT } from "../src/store/migrate.ts";
import { FIXTURES, lastingAnswersOf } from "./format-fixtures.ts";
import { linked, requestOfRuns, telling } from "./lifecycle-runs.ts";
import { command, deliver, later, until } from "./stores.ts";
import { FIRST_DAY, HOUR, runs } from "./traffic.ts";

const folder = join(FIXTURES, `format-${STORAGE_FORMAT}`);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

const longAgo = FIRST_DAY - 30 * 24 * HOUR;
const deleted = telling("Dora", FIRST_DAY);
const store = newStore([]);
let collector = await startToolglass({ store });
const whole = [...fc.sample(runs, { seed: 1, numRuns: 6 }), telling("Wim", FIRST_DAY), linked("Lena", FIRST_DAY)];
await deliver(collector, requestOfRuns(...whole, deleted, telling("Odile", longAgo), linked("Osric", longAgo)));
const [{ id }] = (await collector.client.call(problemsRoute, ALL_TIME)).problems;
await collector.client.call(problemStateRoute, { id, state: "muted" });
await collector.stop();

collector = await startToolglass({ store, config: { retention: { contentDays: 14 } }, env: later(HOUR) });
await until(() => collector.output().includes("Removed the content of old runs"));
await command(collector, "delete", "--run", deleted.script.id);
await command(collector, "backup", join(folder, "store.backup"));
const expected = { deletedTraceId: deleted.script.id, answers: await lastingAnswersOf(collector) };
writeFileSync(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
await collector.stop();

const archive = join(folder, "store.tar.gz");
execFileSync("tar", ["--numeric-owner", "-czf", archive, "-C", store.TOOLGLASS_DATA_DIR, "clickhouse"]);
rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true });
