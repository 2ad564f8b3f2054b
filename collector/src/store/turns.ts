import { hash } from "node:crypto";
import { type Place, type Turn, withScores } from "@toolglass/analysis/sessions/turn";
import { type Database, insertRows, type Lane, select, sharesOf } from "./database.ts";
import { eraseListed } from "./erase.ts";
import { textList } from "./lists.ts";
import { bitsOf, FROZEN, versionOf } from "./slice-format.ts";
import { type Sql, sql } from "./sql.ts";

// A run that bears on others has one row under its own key, which holds its latest summary, and one under each group
// that it was ever in: its session, and the opening of its history. So has the trace of a session's scores. One that
// depends on the others has a third, in a small range of keys of its own, since every round of analysis looks there.
// A plain turn has no row, since its slices say all that there is to say.

/** More runs than this under one id or opening are no conversation, and are not judged together. */
const MOST_TURNS = 2000;

export interface Member {
  run: { key: string; traceIds: readonly string[]; members?: readonly string[] };
  /** With neither, it is in no group any more. */
  turn?: Turn;
  scored?: { session: string; scores: NonNullable<Place["scores"]> };
}

export interface GroupMember extends Member {
  /** Its content has expired. Its place then has the scores that its slices hold. */
  isFrozen?: boolean;
}

export const sessionKey = (session: string): string => `s${hash("sha256", session, "base64url").slice(0, 22)}`;

export function groupsOf({ turn, scored }: Member): string[] {
  const session = turn?.session ?? scored?.session;
  return [...(session ? [sessionKey(session)] : []), ...(turn?.history ? [`o${turn.history.opening}`] : [])];
}

export const isOpening = (group: string): boolean => group.startsWith("o");

const hasScores = ({ turn, scored }: Member) => Boolean(scored ?? turn?.place.scores);

const dependsOn = (group: string, member: Member) =>
  isOpening(group)
    ? member.turn?.history?.before !== undefined
    : hasScores(member) || Boolean(member.turn?.claims.length);

const dependentKey = (group: string) => `!${group}`;

export function insertMembers(db: Database, members: readonly (Member & { version: number })[]): Promise<void> {
  const rows = members.flatMap(({ version, run, turn, scored }) => {
    const member = { run, turn, scored };
    const row = { run: member.run.key, trace: member.turn?.traceId ?? member.run.key, version };
    const keys = groupsOf(member).flatMap((group) => (dependsOn(group, member) ? [group, dependentKey(group)] : group));
    return [
      { ...row, key: member.run.key, summary: JSON.stringify(member) },
      ...keys.map((key) => ({ ...row, key, summary: "" })),
    ];
  });
  return insertRows(db, "turns", rows, "analyze");
}

async function summaries(db: Database, runKeys: Sql, lane: Lane): Promise<Member[]> {
  const query = sql`SELECT summary FROM turns FINAL WHERE key GLOBAL IN ${runKeys}`;
  return (await select<{ summary: string }>(db, query, lane)).map(({ summary }) => JSON.parse(summary));
}

export const readMembers = async (db: Database, runKeys: readonly string[], lane: Lane): Promise<Member[]> =>
  runKeys.length > 0 ? summaries(db, textList(runKeys), lane) : [];

/** The runs, each with the place that it was last analysed with. */
export async function withPlaces<Run extends { key: string }>(db: Database, runs: readonly Run[], lane: Lane) {
  const members = await readMembers(
    db,
    runs.map(({ key }) => key),
    lane,
  );
  const places = new Map(members.map(({ run, turn }) => [run.key, turn?.place]));
  return runs.map((run) => ({ ...run, place: places.get(run.key) }));
}

interface Head extends Pick<Turn, "traceId" | "start" | "end" | "service" | "environment"> {
  key: string;
  isFrozen: number;
  held: [name: string, value: number, isVerdict: number][];
}

function memberOf({ key, isFrozen, held, ...head }: Head, session: string, summarised?: Member): GroupMember {
  const turn = summarised?.turn ?? { ...head, session, deeds: [], claims: [], place: {} };
  const member = { run: { key, traceIds: [key] }, ...summarised, turn };
  if (!isFrozen) return member;
  const scores = held.map(([name, value, isVerdict]) => ({ name, value: isVerdict ? value !== 0 : value }));
  return { ...member, isFrozen: true, turn: { ...turn, place: withScores(turn.place, scores) } };
}

/** The members, with the plain turns of their session: at most `limit` of those. */
async function withPlain(db: Database, session: string, members: Member[], limit: number, lane: Lane) {
  const isHead = sql`session = ${session} AND bitAnd(flags, ${bitsOf("slice").head}) != 0`;
  const query = sql`SELECT lower(hex(run_key)) AS key, lower(hex(trace_id)) AS traceId, run_start AS start, run_end AS end, service, environment,
      version = ${FROZEN} AS isFrozen,
      arrayFilter((score, isHeld) -> isHeld = 1, arrayZip(scores.name, scores.value, scores.is_verdict), scores.of_session) AS held
    FROM slices FINAL WHERE (bucket, run_key) GLOBAL IN (SELECT DISTINCT bucket, run_key FROM slices WHERE ${isHead}) AND ${isHead}
    LIMIT ${limit}`;
  const all = new Map(members.map((member): [string, GroupMember] => [member.run.key, member]));
  for (const head of await select<Head>(db, query, lane)) all.set(head.key, memberOf(head, session, all.get(head.key)));
  return [...all.values()];
}

/** Of these groups, those in which some member depends on the others. Only scores need the plain turns. */
export async function readGroups(db: Database, groups: ReadonlySet<string>): Promise<Map<string, GroupMember[]>> {
  if (groups.size === 0) return new Map();
  const dependent = await select<{ key: string }>(
    db,
    sql`SELECT DISTINCT key FROM turns WHERE key GLOBAL IN ${textList(Array.from(groups, dependentKey))}`,
    "analyze",
  );
  if (dependent.length === 0) return new Map();
  const query = sql`SELECT key, groupUniqArray(${MOST_TURNS + 1})(run) AS runs FROM turns
    WHERE key GLOBAL IN ${textList(dependent.map(({ key }) => key.slice(1)))} GROUP BY key HAVING length(runs) <= ${MOST_TURNS}`;
  const found = await select<{ key: string; runs: string[] }>(db, query, "analyze");
  const members = new Map(found.map(({ key }): [string, GroupMember[]] => [key, []]));
  const runKeys = found.flatMap(({ runs }) => runs);
  for (const member of await readMembers(db, runKeys, "analyze"))
    for (const group of groupsOf(member)) members.get(group)?.push(member);
  for (const [group, own] of members) {
    const scoring = isOpening(group) ? undefined : own.find(hasScores);
    const session = (scoring?.turn ?? scoring?.scored)?.session;
    const all = session ? await withPlain(db, session, own, MOST_TURNS + 1, "analyze") : own;
    members.set(group, all.length > MOST_TURNS ? all.slice(0, own.length) : all);
  }
  return members;
}

/** In no order, and cut at about `limit`. */
export async function readSession(db: Database, session: string, limit: number): Promise<Member[]> {
  const key = sessionKey(session);
  const once = await summaries(db, sql`(SELECT DISTINCT run FROM turns WHERE key = ${key} LIMIT ${limit})`, "read");
  const members = once.filter((member) => groupsOf(member).includes(key));
  return withPlain(db, session, members, limit, "read");
}

/** Of the sessions that these rows of `turns` are in, those where they may hold or give scores. */
export async function scoredSessionsOf(db: Database, rows: Sql): Promise<string[]> {
  const query = sql`SELECT DISTINCT key FROM turns WHERE startsWith(key, ${dependentKey("s")}) AND (${rows})`;
  return (await select<{ key: string }>(db, query, "upkeep")).map(({ key }) => key.slice(1));
}

/**
 * Once every stored run has been analysed in `epoch`, a turn with an older summary has become plain, has lost its spans,
 * or has only its verdicts left. Erases all but the last kind, and returns the sessions that they were in.
 */
export async function eraseOlderTurns(db: Database, epoch: number): Promise<string[]> {
  const isOlder = sql`version < ${versionOf(epoch, 0)}`;
  const sessions = new Set<string>();
  for (const inShare of await sharesOf(db, "turns")) {
    const frozen = sql`SELECT lower(hex(run_key)) AS id FROM slices WHERE version = ${FROZEN} AND ${inShare(sql`id`)}`;
    const query = sql`SELECT run, JSONExtractString(summary, 'turn', 'session') AS session FROM turns FINAL
      WHERE ${isOlder} AND JSONHas(summary, 'turn') AND ${inShare(sql`run`)} AND run GLOBAL NOT IN (${frozen})`;
    const older = await select<{ run: string; session: string }>(db, query, "upkeep");
    if (older.length > 0) await eraseListed(db, "turns", sql`run`, textList(older.map(({ run }) => run)), isOlder);
    for (const { session } of older) if (session) sessions.add(sessionKey(session));
  }
  return [...sessions];
}
