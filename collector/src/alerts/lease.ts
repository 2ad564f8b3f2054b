import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Database } from "../store/database.ts";
import { State } from "../store/state.ts";

/** A claim lasts this many beats without being renewed. */
const BEATS = 6;
const LONGEST_BEAT_MS = 5000;
const SHORTEST_BEAT_MS = 500;

/**
 * Picks one of several collectors. ClickHouse has no compare-and-set, so each writes a claim under its own key, and the
 * oldest live claim wins. A claim counts only once any older one must have been written too.
 */
export class Lease {
  readonly beatMs: number;
  readonly #id = randomUUID();
  readonly #claims: State<{ since: number; until: number }>;
  #claim = { since: 0, until: 0 };
  #heldUntil = 0;

  constructor(
    private readonly db: Database,
    everyMs: number,
  ) {
    this.beatMs = Math.max(SHORTEST_BEAT_MS, Math.min(everyMs, LONGEST_BEAT_MS));
    this.#claims = new State(db, "alert_lease", z.object({ since: z.number(), until: z.number() }));
  }

  get isHeld(): boolean {
    return this.db.isExclusive || Date.now() < this.#heldUntil;
  }

  async renew(): Promise<void> {
    const now = Date.now();
    const isLive = now < this.#claim.until;
    const deadline = isLive ? this.#claim.until : now + this.beatMs;
    const claim = { since: isLive ? this.#claim.since : now, until: now + BEATS * this.beatMs };
    await this.#claims.set(this.#id, claim);
    // Others may have missed a claim that was written late, so it goes to the back of the queue.
    this.#claim = Date.now() < deadline ? claim : { since: 0, until: 0 };

    const claims = [...(await this.#claims.all())];
    const [oldest] = claims
      .filter(([, { until }]) => until > now)
      .sort(([oneId, one], [otherId, other]) => one.since - other.since || oneId.localeCompare(otherId));
    const isOurs = oldest?.[0] === this.#id && now >= claim.since + 2 * this.beatMs;
    this.#heldUntil = isOurs ? this.#claim.until - 2 * this.beatMs : 0;
    if (isOurs) await this.#claims.remove(claims.filter(([, { until }]) => until < now - 86_400_000).map(([id]) => id));
  }

  /** Lets another collector take over at once. */
  async release(): Promise<void> {
    this.#heldUntil = 0;
    if (this.#claim.until > 0) await this.#claims.set(this.#id, { ...this.#claim, until: Date.now() });
  }
}
