import { isDeepStrictEqual } from "node:util";
import { linkedSessionsOf, placesOf } from "@toolglass/analysis/sessions/places";
import { type Place, type Turn, withScores } from "@toolglass/analysis/sessions/turn";
import type { Database } from "../store/database.ts";
import {
  type GroupMember,
  groupsOf,
  insertMembers,
  isOpening,
  type Member,
  readGroups,
  readMembers,
  sessionKey,
} from "../store/turns.ts";
import type { RunRef } from "./thread/run-ref.ts";

/** A run whose slices have just been written. A plain turn gives only the session that it is `plainIn`. */
export interface Arrival extends Member {
  /** That of its slices. */
  version: number;
  /** Whether it is known to have no summary yet. */
  isNew?: boolean;
  plainIn?: string;
}

/**
 * The place that each run was last given, in one chain of analyses that call for each other. A summary of a higher
 * version is not replaced, so without this two runs could do so for ever.
 */
export type UsedPlaces = Map<string, Place>;

/** The runs whose slices do not fit their place, each with that place. */
export interface Moves {
  toAnalyse: RunRef[];
  /** Those that can no longer be analysed. */
  toRescore: (Member & { turn: Turn })[];
}

type Placed = GroupMember & { turn: Turn };

/** `heldBy` gives the places that a run may have now. */
function placesIn(groups: Map<string, GroupMember[]>, heldBy: (member: Placed) => Place[]): Iterable<[Placed, Place]> {
  const places = new Map<string, [Placed, Place]>();
  const placedIn = (own: GroupMember[]) =>
    new Map(own.flatMap(({ turn, ...member }): [Turn, Placed][] => (turn ? [[turn, { ...member, turn }]] : [])));
  for (const [group, own] of groups) {
    if (isOpening(group)) continue;
    const placed = placedIn(own);
    for (const [turn, place] of placesOf([...placed.keys()], own.find(({ scored }) => scored)?.scored?.scores)) {
      const member = placed.get(turn) as Placed;
      places.set(member.run.key, [member, member.isFrozen ? withScores(turn.place, place.scores) : place]);
    }
  }
  // A turn that changes its session is judged there afterwards, so until then it gets nothing else.
  for (const [group, own] of groups) {
    if (!isOpening(group)) continue;
    const placed = placedIn(own);
    for (const [turn, session] of linkedSessionsOf([...placed.keys()])) {
      const member = placed.get(turn) as Placed;
      const stays =
        places.get(member.run.key)?.[0].isFrozen || heldBy(member).every((held) => held.session === session);
      if (!stays) places.set(member.run.key, [member, session ? { session } : {}]);
    }
  }
  return places.values();
}

/**
 * `written` has the places of the runs that the caller has just written. Another round may have written one of them
 * with the same version, and have been first with the slices but last with the summary.
 */
export async function movesIn(
  db: Database,
  groups: ReadonlySet<string>,
  used: UsedPlaces,
  written: UsedPlaces = new Map(),
): Promise<Moves> {
  const moves: Moves = { toAnalyse: [], toRescore: [] };
  const heldBy = ({ run, turn }: Placed) => [turn.place, written.get(run.key) ?? turn.place];
  for (const [member, place] of placesIn(await readGroups(db, groups), heldBy)) {
    const { run, turn, scored, isFrozen } = member;
    const isIt = (other?: Place) => isDeepStrictEqual(other, place);
    if (isIt(used.get(run.key)) || heldBy(member).every(isIt)) continue;
    used.set(run.key, place);
    if (isFrozen) moves.toRescore.push({ run, scored, turn: { ...turn, place } });
    else moves.toAnalyse.push({ ...run, place });
  }
  return moves;
}

/**
 * Stores what sessions need to know of these runs, and says what must follow. Call it once their slices are written: a
 * summary says what the slices hold, so a crash hides no change.
 */
export async function placeInSessions(db: Database, arrivals: readonly Arrival[], used: UsedPlaces): Promise<Moves> {
  const changed = arrivals.flatMap(({ run, isNew }) => (isNew ? [] : run.key));
  const former = await readMembers(db, changed, "analyze");
  const known = new Set(former.map(({ run }) => run.key));
  const members = arrivals.filter(({ run, turn, scored }) => turn || scored || known.has(run.key));
  await insertMembers(db, members);

  const groups = new Set([...former, ...members].flatMap(groupsOf));
  const written: UsedPlaces = new Map();
  for (const { run, turn, plainIn } of arrivals) {
    if (plainIn) groups.add(sessionKey(plainIn));
    if (!turn && !plainIn) continue;
    for (const places of [written, used]) places.set(run.key, turn?.place ?? {});
  }
  return movesIn(db, groups, used, written);
}

/** Linked runs with the calls that they have now. */
export async function asLinkedNow(db: Database, runs: readonly RunRef[]): Promise<RunRef[]> {
  const places = new Map(runs.map(({ key, place }) => [key, place]));
  return (await readMembers(db, [...places.keys()], "analyze")).map(({ run }) => ({
    ...run,
    place: places.get(run.key),
  }));
}
