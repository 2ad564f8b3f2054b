import { pagesOf } from "../base/pages.ts";
import { type Database, insertRows, localTable, select } from "../store/database.ts";
import { tupleList } from "../store/lists.ts";
import { BUCKETS_AN_HOUR } from "../store/slice-format.ts";
import { raw, type Sql, sql } from "../store/sql.ts";
import type { ActivePeriod, HourIndex } from "./hour-index.ts";
import { cellDimension, cellPart, cellsIn, LAYOUT, type Period, ROLLUPS, type Rollup } from "./rollups.ts";
import { dimensionSql, rowsIn } from "./rows.ts";
import { SOURCE_SQL } from "./sources/index.ts";
import { COUNT } from "./sources/source.ts";

/** One pass reads about this many slices, so that its memory is bounded and its work is not lost to a restart. */
const SLICES_A_PASS = 80_000;
const PERIODS_A_PASS = 500;

function passOf<Active extends ActivePeriod>(periods: readonly Active[]): Active[] {
  const [first = []] = pagesOf(periods.slice(0, PERIODS_A_PASS), ({ writes }) => writes, SLICES_A_PASS);
  return first;
}

/** The present hour and day would be out of date again at once. */
const isDue = ({ isRolledUp, from, to }: ActivePeriod) => !isRolledUp && (to <= Date.now() || from > Date.now());

/** The cells of hours come from rows, and those of days from their hours. */
function cellsOf(rollup: Rollup, periods: readonly ActivePeriod[], hoursOfDays: readonly Period[]): Sql {
  const { source, dimensions, parts } = rollup;
  const fromRows = hoursOfDays.length === 0;
  const groups = dimensions.map(
    (name, index) => sql`${fromRows ? dimensionSql(source, name) : cellDimension(rollup, name)} AS ${raw(`d${index}`)}`,
  );
  const values = parts.map((name, index) => {
    const [combine, row] = SOURCE_SQL[source].parts[name] ?? COUNT;
    return sql`toFloat64(${raw(combine)}(${fromRows ? row : cellPart(rollup, name)})) AS ${raw(`m${index}`)}`;
  });
  const [at, from] = fromRows
    ? [sql`intDiv(bucket, ${BUCKETS_AN_HOUR})`, rowsIn(source, periods, [], [...groups, ...values])]
    : [sql`intDiv(period, 24)`, cellsIn(rollup, hoursOfDays, [], [...groups, ...values])];
  return sql`SELECT toUInt32(${at}) AS at, ${groups}, ${values} ${from} GROUP BY at, ${dimensions.map((_, index) => raw(`d${index}`))}`;
}

function insertOf(rollup: Rollup, periods: readonly ActivePeriod[], hoursOfDays: readonly Period[]): Sql {
  const names = [...rollup.dimensions.map((_, index) => `d${index}`), ...rollup.parts.map((_, index) => `m${index}`)];
  const lists = names.map((name) =>
    raw(`groupArray(${name.startsWith("d") ? `toString(${name})` : name}) AS ${name}s`),
  );
  const wanted = tupleList(
    ["UInt64", "UInt64"],
    periods.map(({ period, writes }) => [period, writes]),
  );
  // A period with no cells still gets its row, which replaces the one that it had.
  return sql`INSERT INTO rollups (rollup, hours, period, writes, ${names.map((name) => raw(`\`cells.${name}\``))})
    SELECT ${rollup.id}, ${periods[0]?.hours ?? 1}, wanted.at, wanted.count, ${names.map((name) => raw(`${name}s`))}
    FROM (SELECT at, ${lists} FROM (${cellsOf(rollup, periods, hoursOfDays)}) GROUP BY at) AS found
    RIGHT JOIN (SELECT toUInt32(c0) AS at, c1 AS count FROM ${wanted}) AS wanted
      ON found.at = wanted.at`;
}

/** Keeps rollups current. They are always recomputed from deduplicated rows, so a resent span never counts twice. */
export class Roller {
  #hasTidied = false;
  #lastWrites = new Map<number, number>();

  constructor(
    private readonly db: Database,
    private readonly hourIndex: HourIndex,
  ) {}

  /** Another version of Toolglass may have defined other rollups. */
  async #dropOtherLayouts(): Promise<void> {
    const { db } = this;
    const others = await select(db, sql`SELECT 1 FROM rollup_marks WHERE layout != ${LAYOUT} LIMIT 1`, "upkeep");
    if (others.length === 0) return;
    const ours = ROLLUPS.map(({ id }) => id);
    await db.runOnEveryShard(sql`ALTER TABLE ${raw(localTable(db, "rollup_marks"))} DELETE WHERE layout != ${LAYOUT}`);
    await db.runOnEveryShard(sql`ALTER TABLE ${raw(localTable(db, "rollups"))} DELETE WHERE rollup NOT IN (${ours})`);
  }

  /** Rolls up some of the past periods that have not changed since the last call. Returns whether any are left. */
  async pass(): Promise<boolean> {
    if (!this.#hasTidied) await this.#dropOtherLayouts();
    this.#hasTidied = true;
    const days = await this.hourIndex.days("upkeep");
    const stale = days.flatMap((day) => day.parts).filter(isDue);
    const quiet = stale.filter(({ period, writes }) => this.#lastWrites.get(period) === writes).reverse();
    this.#lastWrites = new Map(stale.map(({ period, writes }) => [period, writes]));

    const hours = passOf(quiet);
    if (hours.length > 0) await this.#roll(hours, []);
    if (hours.length < quiet.length) return true;

    const whole = (await this.hourIndex.days("upkeep")).filter(
      (day) => isDue(day) && day.parts.every((hour) => hour.isRolledUp),
    );
    const someDays = passOf(whole);
    if (someDays.length > 0)
      await this.#roll(
        someDays,
        someDays.flatMap((day) => day.parts),
      );
    return someDays.length < whole.length;
  }

  async #roll(periods: readonly ActivePeriod[], hoursOfDays: readonly Period[]): Promise<void> {
    for (const rollup of ROLLUPS) await this.db.run(insertOf(rollup, periods, hoursOfDays), "upkeep");
    await insertRows(
      this.db,
      "rollup_marks",
      periods.map(({ hours, period, writes }) => ({ layout: LAYOUT, hours, period, writes })),
      "upkeep",
    );
    this.hourIndex.changed();
  }
}
