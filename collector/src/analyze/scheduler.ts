import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "@toolglass/core/sum";
import type { FairShare, IsOver } from "../base/fair-share.ts";
import { log } from "../base/log.ts";
import { share } from "../base/memory.ts";
import { Refusal } from "../base/refusal.ts";
import type { Analyser } from "./analyser.ts";
import { Backlog, type PendingTrace } from "./backlog.ts";

/** Analysis starts when spans have stopped coming for a moment, have waited this long, or fill a round. */
const PAUSE_MS = 25;
const LONGEST_WAIT_MS = 600;
const ROUND_BYTES = share(16);
const SMALLEST_ROUND_BYTES = ROUND_BYTES / 32;

/** One round is analysed while the one before it is written. Large runs have their own, and so hold up no small one. */
const ROUNDS_AT_ONCE = { small: 2, large: 1 };
type RunSize = keyof typeof ROUNDS_AT_ONCE;

/** Past the first, the busiest services' answers wait. Past the second their requests are refused, and then all are. */
const BEHIND_BYTES = share(36);
const OVERRUN_BYTES = share(80);
const FULL_BYTES = share(160);
const RETRY_MS = 1000;

/** Decides when to analyse what. */
export class Scheduler {
  readonly backlog = new Backlog();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #rounds = { small: 0, large: 0 };
  readonly #isOver: IsOver;
  /** What a round does not get to is prepared in vain, so one takes little more than the last one finished. */
  #roundBytes = ROUND_BYTES;
  #waitingSince = 0;
  #lastAdded = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly analyser: Analyser,
    /** Whether more spans are on their way in. */
    private readonly isReceiving: () => boolean,
    awaitingAnalysis: FairShare,
  ) {
    this.#isOver = awaitingAnalysis.join(() => this.backlog.bytes);
  }

  add(entry: PendingTrace): void {
    this.#lastAdded = Date.now();
    if (this.backlog.waiting === 0) this.#waitingSince = this.#lastAdded;
    this.backlog.add(entry);
    this.#timer ??= setTimeout(() => this.#tick(), PAUSE_MS);
  }

  get isBehind(): boolean {
    return this.#isOver(BEHIND_BYTES);
  }

  refuseIfFull(): void {
    if (this.#isOver(FULL_BYTES)) throw new Refusal("overloaded", "Too many spans are waiting to be analysed");
  }

  /** Whether the service sends more than analysis can keep up with. */
  isFlooding(service: string): boolean {
    return this.isBehind && this.backlog.isAmongTheBusiest(service);
  }

  /** Whether it goes on doing so although its answers come late. */
  isOverrunning(service: string): boolean {
    return this.#isOver(OVERRUN_BYTES) && this.backlog.isAmongTheBusiest(service);
  }

  /** Resolves once `isMet`, which is tried after each round. Rejects when the signal aborts first. */
  async until(isMet: () => boolean, signal?: AbortSignal): Promise<void> {
    while (!isMet()) await once(this.#events, "round", { signal });
  }

  #tick(): void {
    const now = Date.now();
    const hasPaused = now - this.#lastAdded >= PAUSE_MS && !this.isReceiving();
    const isDue = hasPaused || now - this.#waitingSince >= LONGEST_WAIT_MS;
    for (const size of this.backlog.hasLarge ? (["small", "large"] as const) : (["small"] as const)) {
      while ((isDue || this.backlog.waitingBytes >= this.#roundBytes) && this.#rounds[size] < ROUNDS_AT_ONCE[size]) {
        const taken = this.backlog.take(size, size === "small" ? this.#roundBytes : ROUND_BYTES, now);
        if (taken.length === 0) break;
        this.#waitingSince = now;
        void this.#round(size, taken);
      }
    }
    this.#timer = this.backlog.waiting > 0 ? setTimeout(() => this.#tick(), PAUSE_MS) : undefined;
  }

  async #round(size: RunSize, taken: PendingTrace[]): Promise<void> {
    const [began, traceIds] = [Date.now(), taken.map(({ traceId }) => traceId)];
    this.#rounds[size]++;
    const { left, large } = await this.analyser.turn(traceIds, size).catch(async (error: Error) => {
      log.warn({ reason: error.message }, "Analysis failed and will be tried again");
      await sleep(RETRY_MS);
      return { left: new Set(traceIds), large: undefined };
    });
    const [now, done] = [Date.now(), Math.max(1, taken.length - left.size)];
    if (large && size === "large") for (const id of traceIds) this.backlog.forgetLarge(id);
    for (const id of large ?? []) this.backlog.noteLarge(id, now, left.has(id) ? 0 : (now - began) / done);
    if (large && size === "small") {
      const doneBytes = sum(taken, ({ traceId, bytes }) => (left.has(traceId) ? 0 : bytes));
      const next = left.size > large.size ? doneBytes : Math.max(this.#roundBytes, 1.5 * doneBytes);
      this.#roundBytes = Math.min(Math.max(next, SMALLEST_ROUND_BYTES), ROUND_BYTES);
    }
    this.backlog.finish(taken, left);
    if (left.size > 0) {
      this.#waitingSince = 0;
      this.#timer ??= setTimeout(() => this.#tick(), 0);
    }
    this.#rounds[size]--;
    this.#events.emit("round");
  }
}
