import { randomInt } from "node:crypto";
import { Output } from "@toolglass/telemetry/otlp/cursor";
import { type Database, insertRows, select } from "./database.ts";
import { erase, eraseListed, staged } from "./erase.ts";
import { idList, numberList } from "./lists.ts";
import { hoursOf } from "./slices.ts";
import { type Sql, sql } from "./sql.ts";
import { TABLE_NAMES, TABLES } from "./tables.ts";
import type { Closure } from "./tombstones.ts";
import { scoredSessionsOf } from "./turns.ts";

// An order to remove runs is stored before it is carried out, and every step of it can be repeated.

/** Runs that have aged out go like deleted ones, but leave no tombstone. */
export type Fate = Closure | "aged";

export interface WholeRuns {
  traces: string[];
  links: string[];
}

export interface Order {
  id: number;
  fate: Fate;
  since: number;
  size: number;
}

const MOST_ORDERS = 2000;

export async function insertOrder(db: Database, fate: Fate, { traces, links }: WholeRuns): Promise<number> {
  const id = randomInt(2 ** 48 - 1);
  const row = new Output().uint64(id).uint64(Date.now()).text(fate);
  for (const list of [traces, links]) row.varint(list.length).copy(Buffer.from(list.join(""), "hex"));
  const columns = "id, ordered, fate, traces, links";
  await db.insert({ table: "sweeps", columns, format: "RowBinary", data: [row.written()] }, "analyze");
  return id;
}

export async function countDeletions(db: Database): Promise<number> {
  return (await select(db, sql`SELECT DISTINCT id FROM sweeps WHERE fate = 'deleted'`)).length;
}

/** Deletions first, and then the oldest. */
export function readOrders(db: Database): Promise<Order[]> {
  const query = sql`SELECT id, fate, min(ordered) AS since, max(length(traces)) AS size FROM sweeps
    GROUP BY id, fate ORDER BY fate != 'deleted', since LIMIT ${MOST_ORDERS}`;
  return select(db, query);
}

async function membersOf<Member>(db: Database, orders: readonly number[], member: Sql): Promise<Member[]> {
  const query = sql`SELECT DISTINCT ${member} AS member FROM sweeps WHERE id IN ${numberList(orders)}`;
  return (await select<{ member: Member }>(db, query, "upkeep")).map((row) => row.member);
}

export async function runsOfOrders(db: Database, orders: readonly number[]): Promise<WholeRuns> {
  const idsIn = (list: Sql) => membersOf<string>(db, orders, sql`lower(hex(arrayJoin(${list})))`);
  return { traces: await idsIn(sql`traces`), links: await idsIn(sql`links`) };
}

/**
 * Erases the runs' rows from every table, as each declares. Returns the hours that ever held their slices, and the
 * sessions whose scores a deletion may have moved or taken.
 */
export async function eraseRuns(db: Database, orders: readonly number[], fate: Fate, runs: WholeRuns) {
  const lists = { traces: idList(runs.traces), keys: idList([...runs.traces, ...runs.links]) };
  // Stored before the rows go, since nothing else would name them after a crash.
  const note = (touched: object) =>
    insertRows(db, "sweeps", [{ id: orders[0], ordered: Date.now(), fate, ...touched }], "upkeep");
  await staged(db, lists, async (doomed) => {
    for (const table of TABLE_NAMES) {
      const { removal } = TABLES[table];
      if (typeof removal === "string" || !("rowsOf" in removal)) continue;
      const rows = removal.rowsOf(lists);
      if (table === "slices") await note({ hours: await hoursOf(db, sql`slices WHERE ${rows}`) });
      if (table === "turns" && fate === "deleted") await note({ sessions: await scoredSessionsOf(db, rows) });
      const kept = (fate === "expired" && removal.outlivesContent) || sql`0`;
      if (kept !== true) await erase(db, table, sql`(${removal.rowsOf(doomed)}) AND NOT (${kept})`);
    }
  });
  return {
    hours: await membersOf<number>(db, orders, sql`arrayJoin(hours)`),
    sessions: await membersOf<string>(db, orders, sql`arrayJoin(sessions)`),
  };
}

export const removeOrders = (db: Database, orders: readonly number[]): Promise<void> =>
  eraseListed(db, "sweeps", sql`id`, numberList(orders));
