import { hash } from "node:crypto";
import { Chains, LONGEST_PAUSE_MS } from "@toolglass/analysis/links/chains";
import type { LoneCall } from "@toolglass/analysis/links/lone-call";
import { groupBy } from "@toolglass/core/group-by";
import { Turns } from "../base/turns.ts";
import type { Database } from "../store/database.ts";
import { insertLinks, type Link, linksFrom, linksTo } from "../store/links.ts";
import { insertLoneCalls, readLoneCalls, readTiedCalls, type StoredCall } from "../store/lone-calls.ts";
import type { RunRef } from "./thread/run-ref.ts";

/** A run of several lone calls is known by its first. The key is no trace's own, since that trace may leave the run. */
const keyOf = (traceId: string, [first, second]: readonly LoneCall[]) =>
  first && second ? hash("sha256", `run of ${first.traceId}`).slice(0, 32) : traceId;

/** Some traces, and all that it takes to say which runs they are in. It loads from storage until nothing is missing. */
class Surroundings {
  readonly calls = new Map<string, StoredCall<LoneCall>>();
  /** The key that each trace belongs under now. */
  readonly keys = new Map<string, string>();
  /** The stored links, past and present, of those traces and of every key that they were under. */
  readonly links: Link[] = [];
  readonly #lookedUp = new Set<string>();
  readonly #explored = new Set<string>();

  constructor(private readonly db: Database) {}

  /** `arrived` are the traces whose coming may have changed their neighbours' runs too. */
  async load(traceIds: Iterable<string>, arrived: readonly string[]): Promise<this> {
    const wanted = new Set(traceIds);
    for (let isComplete = false; !isComplete; ) {
      for (const mate of await this.#lookUp([...wanted].filter((id) => !this.#lookedUp.has(id)))) wanted.add(mate);
      const chains = new Chains([...this.calls.values()].flatMap(({ call }) => call ?? []));
      for (const id of arrived) {
        const call = this.calls.get(id)?.call;
        for (const { traceId } of call ? chains.around(call) : []) wanted.add(traceId);
      }
      for (const id of wanted) {
        const call = this.calls.get(id)?.call;
        const chain = call ? chains.chainOf(call) : [];
        if (chain[0] === call || !wanted.has(chain[0]?.traceId ?? id))
          for (const { traceId } of chain) wanted.add(traceId);
        this.keys.set(id, keyOf(id, chain));
      }
      const unexplored = [...chains.consulted].filter(({ traceId }) => !this.#explored.has(traceId));
      const found = await this.#explore(unexplored);
      isComplete = found === 0 && wanted.size === this.#lookedUp.size;
    }
    return this;
  }

  /** Returns the traces that are stored as being in the same runs. */
  async #lookUp(traceIds: readonly string[]): Promise<string[]> {
    const { db } = this;
    for (const id of traceIds) this.#lookedUp.add(id);
    this.#learn(
      await readLoneCalls(
        db,
        traceIds.filter((id) => !this.calls.has(id)),
      ),
    );
    const own = await linksFrom(db, traceIds, "analyze");
    const known = new Set(this.links.map(({ key }) => key));
    const keys = new Set(own.flatMap(({ key, isCurrent }) => (isCurrent && !known.has(key) ? key : [])));
    const links = await linksTo(db, [...keys], "analyze");
    for (const link of links) this.links.push(link);
    return links.flatMap(({ traceId, isCurrent }) => (isCurrent ? traceId : []));
  }

  async #explore(calls: readonly LoneCall[]): Promise<number> {
    for (const { traceId } of calls) this.#explored.add(traceId);
    return this.#learn(await tiedTo(this.db, calls));
  }

  /** Returns how many were new. */
  #learn(stored: readonly StoredCall<LoneCall>[]): number {
    const before = this.calls.size;
    for (const one of stored) if (!this.calls.has(one.traceId)) this.calls.set(one.traceId, one);
    return this.calls.size - before;
  }
}

const tiedTo = (db: Database, calls: readonly LoneCall[]) =>
  readTiedCalls<LoneCall>(
    db,
    calls.flatMap(({ offers, seeks, start, end }) =>
      [...offers, ...seeks].map(([key]) => ({ key, from: start - LONGEST_PAUSE_MS, to: end + LONGEST_PAUSE_MS })),
    ),
  );

/** Analyses the runs, and replaces their slices. It runs in the linker's turn, so it must not wait for another. */
type Write = (runs: RunRef[]) => Promise<void>;

/** Keeps the runs of lone model calls current. A call that arrives may join a run, or leave another's link in doubt. */
export class Linker {
  readonly #turns = new Turns();

  constructor(private readonly db: Database) {}

  /** For other work that writes linked runs. No version orders their writes, so only the turns do. */
  inTurn(work: () => Promise<void>): Promise<void> {
    return this.#turns.take(work);
  }

  link(arrivals: readonly (StoredCall<LoneCall> & { chunks: number })[], write: Write): Promise<void> {
    return this.#turns.take(async () => {
      const { db } = this;
      const changed = arrivals.flatMap(({ traceId, chunks }) => (chunks > 1 ? traceId : []));
      const former = (await readLoneCalls<LoneCall>(db, changed)).flatMap(({ call }) => call ?? []);
      const formerNeighbours = (await tiedTo(db, former)).map(({ traceId }) => traceId);
      await insertLoneCalls(db, arrivals);
      const arrived = arrivals.map(({ traceId }) => traceId);
      let [due, written] = [new Set(arrived), ""];
      // Another collector may have written the same runs meanwhile, from more calls. Ours must then not stay on top.
      for (;;) {
        const around = await new Surroundings(db).load([...due, ...formerNeighbours], arrived);
        const stateOf = (ids: Set<string>) =>
          [...ids].map((id) => `${around.keys.get(id)} ${around.calls.get(id)?.version}`).join();
        if (written === stateOf(due)) return;
        due = await this.#rewrite(around, due, write);
        if (db.isExclusive) return;
        written = stateOf(due);
      }
    });
  }

  /** Writes the runs of the traces that are due, and every run that has gained or lost a trace. Returns their traces. */
  async #rewrite({ keys, links }: Surroundings, due: ReadonlySet<string>, write: Write): Promise<Set<string>> {
    const { db } = this;
    const current = groupBy(
      links.filter(({ isCurrent }) => isCurrent),
      ({ traceId }) => traceId,
    );
    const [stale, joining, leaving]: [Set<string>, Link[], Link[]] = [new Set(), [], []];
    for (const [traceId, key] of keys) {
      const stored = current.get(traceId) ?? [];
      const others = stored.filter((link) => link.key !== key);
      const joins = key !== traceId && others.length === stored.length;
      if (!joins && others.length === 0 && !due.has(traceId)) continue;
      stale.add(key).add(traceId);
      if (joins) joining.push({ traceId, key, isCurrent: true });
      for (const link of others) {
        stale.add(link.key);
        leaving.push({ ...link, isCurrent: false });
      }
    }
    // A link is stored before its slices are, and withdrawn only once they are empty, so a crash hides none.
    await insertLinks(db, joining);
    const everLinked = groupBy(
      await linksTo(
        db,
        [...stale].filter((key) => !keys.has(key)),
        "analyze",
      ),
      ({ key }) => key,
    );
    const members = groupBy([...keys], ([, key]) => key);
    const runs = Array.from(stale, (key) => ({
      key,
      traceIds: keys.has(key) ? [key] : (everLinked.get(key) ?? []).map(({ traceId }) => traceId),
      members: (members.get(key) ?? []).map(([traceId]) => traceId),
    }));
    await write(runs);
    await insertLinks(db, leaving);
    return new Set([...due, ...runs.flatMap((run) => run.members)]);
  }
}
