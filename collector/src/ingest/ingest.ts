import { Output } from "@toolglass/telemetry/otlp/cursor";
import { Gathering, type NewChunk, type Placed } from "@toolglass/telemetry/packing/gathering";
import { checkRequest, type OtlpRequest } from "@toolglass/telemetry/packing/request";
import { type SharedBytes, SharedValues } from "@toolglass/telemetry/packing/shared-values";
import type { Checkpoint } from "../analyze/checkpoint.ts";
import type { RecentTraces } from "../analyze/recent-traces.ts";
import type { Scheduler } from "../analyze/scheduler.ts";
import type { CacheBudget, FairShare } from "../base/fair-share.ts";
import { share } from "../base/memory.ts";
import { Refusal } from "../base/refusal.ts";
import { Spares } from "../base/spares.ts";
import type { Database } from "../store/database.ts";
import type { DiskRoom } from "../store/disk-room.ts";
import type { Generations } from "../store/generations.ts";
import { metricsOf } from "../store/metrics.ts";
import { insertSharedValues } from "../store/shared-values.ts";
import { insertChunks } from "../store/spans.ts";
import type { Tombstones } from "../store/tombstones.ts";
import { Admission, mainService } from "./admission.ts";
import { GroupCommit } from "./group-commit.ts";
import { type Rows, rowsOf } from "./rows.ts";
import type { StoredContent } from "./stored-content.ts";

/** How many of a request's records are not kept, and why the first is not. */
export interface Receipt {
  refused: number;
  reason: string;
}

interface Parts {
  db: Database;
  checkpoint: Checkpoint;
  scheduler: Scheduler;
  recent: RecentTraces;
  content: StoredContent;
  tombstones: Tombstones;
  generations: Generations;
  room: DiskRoom;
  caches: CacheBudget;
  awaitingInsert: FairShare;
  /** Whether more requests are on their way in. */
  isReading(): boolean;
}

/** Requests that are stored by one insert. */
interface Group {
  batch: number;
  received: number;
  gathering: Gathering;
  out: Output;
  requests: { receipt: Receipt; placed: Placed }[];
  /** How many inserts had failed when it was begun. */
  failures: number;
}

/** All that a group holds of one run is read back at one time. */
const GROUP_BYTES = share(16);

/**
 * An insert costs about as much as ten thousand spans in it. Writing to a journal costs little, so there only a busy
 * sender's requests wait for each other, which gives each of its runs fewer chunks.
 */
const BUSY_BYTES = 64 * 1024;

/** Takes requests in. A request is answered once its spans are on disk. */
export class Ingest {
  readonly #sharedValues = new SharedValues();
  readonly #admission: Admission;
  readonly #groups: GroupCommit<Group>;
  readonly #spares = new Spares<Output>(2, GROUP_BYTES);
  #generation: number | undefined;
  #failures = 0;

  constructor(private readonly parts: Parts) {
    this.#admission = new Admission(parts.scheduler, parts.awaitingInsert);
    this.#groups = new GroupCommit({
      begin: () => this.#begin(),
      isFull: ({ gathering, failures }) => gathering.bytes > GROUP_BYTES || failures !== this.#failures,
      gainsByWaiting: ({ gathering }) => !parts.db.journal || gathering.bytes > BUSY_BYTES,
      write: (group) => this.#store(group).finally(() => this.#end(group)),
      areMoreComing: parts.isReading,
    });
  }

  get cachedBytes(): number {
    const { content, recent } = this.parts;
    return content.bytes + recent.bytes + this.#sharedValues.bytes + this.#spares.bytes;
  }

  dropCached(): void {
    this.parts.content.forgetAll();
    this.parts.recent.forgetAll();
    this.#sharedValues.forgetAll();
    this.#spares.clear();
  }

  /** Call before reading a request, so that one which nobody could take costs nothing. */
  checkRoom(): void {
    this.#admission.checkRoom();
  }

  /** The body is not used after this returns, so the caller may reuse it while it waits for the promise. */
  accept(sent: OtlpRequest): Promise<Receipt> {
    const request = checkRequest(sent);
    const { refused, unrelated, reason, stretches } = request;
    const service = mainService(request);
    if (stretches.length > 0) this.#admission.checkService(service);
    if (refused > 0) metricsOf(this.parts.db).droppedRecords.inc({ reason: "malformed" }, refused);
    if (unrelated > 0) metricsOf(this.parts.db).droppedRecords.inc({ reason: "log_without_span" }, unrelated);
    const receipt = {
      refused: refused + unrelated,
      reason: reason || (unrelated > 0 ? "a log record names no span, so it belongs to no run" : ""),
    };
    if (stretches.length === 0) return Promise.resolve(receipt);
    const { group, written } = this.#groups.join();
    const before = group.gathering.bytes;
    group.requests.push({ receipt, placed: group.gathering.add(request) });
    return this.#admission.pace(service, group.gathering.bytes - before, written).then(() => receipt);
  }

  #begin(): Group {
    const { checkpoint, content } = this.parts;
    const [received, out] = [Date.now(), this.#spares.take() ?? new Output()];
    const gathering = new Gathering(this.#sharedValues, content.texts, out);
    return { batch: checkpoint.begin(received), received, gathering, out, requests: [], failures: this.#failures };
  }

  #end({ batch, out }: Group): void {
    this.parts.checkpoint.stored(batch);
    out.length = 0;
    this.#spares.give(out);
    this.parts.caches.used(this);
  }

  async #store(group: Group): Promise<void> {
    const { db, checkpoint, content, recent, room } = this.parts;
    const { batch, received } = group;
    // Its spans may continue those of the insert that failed.
    if (group.failures !== this.#failures)
      throw new Refusal("overloaded", "Storage is unavailable: the spans before these could not be stored");
    const gathered = group.gathering.finish();
    try {
      await room.refuseIfFull();
      await checkpoint.announce();
      const chunks = await this.#ofOpenTraces(gathered, group);
      const shared = await this.#storeShared(chunks);
      const rows = rowsOf(chunks, content, { writer: checkpoint.id, batch, received });
      if (chunks.length > 0) await insertChunks(db, [rows.bytes]);
      // Values that it took for stored may have been erased meanwhile.
      await this.#storeShared(chunks);
      recent.addValues(shared);
      this.#handOver(rows, group, new Map(shared.map(({ hash, value }) => [hash, value.length])));
    } catch (error) {
      this.#failures++;
      content.texts.forgetAll();
      for (const { traceId } of gathered) recent.forget(traceId);
      throw error;
    }
  }

  /** Returns the values that had to be written. */
  async #storeShared(chunks: readonly NewChunk[]): Promise<SharedBytes[]> {
    const { db, generations, content } = this.parts;
    const generation = await generations.current("ingest");
    if (generation !== (this.#generation ?? generation)) content.forgetAll();
    this.#generation = generation;
    const named = new Set<SharedBytes>();
    for (const { sharedValues } of chunks) for (const value of sharedValues ?? []) named.add(value);
    const values = [...named].filter(({ storedIn }) => storedIn !== generation);
    if (values.length > 0) await insertSharedValues(db, values, generation);
    for (const value of values) value.storedIn = generation;
    return values;
  }

  /** Spans of a trace that was deleted or has expired are refused, and their senders are told. */
  async #ofOpenTraces(chunks: NewChunk[], { requests }: Group): Promise<NewChunk[]> {
    const closed = await this.parts.tombstones.among(() => chunks.map(({ traceId }) => traceId), "ingest");
    if (closed.size === 0) return chunks;
    for (const { receipt, placed } of requests) {
      for (const [index, { traceId }] of placed.chunks.entries()) {
        const [closure, count = 0] = [closed.get(traceId), placed.counts[index]];
        if (!closure) continue;
        metricsOf(this.parts.db).droppedRecords.inc({ reason: `run_${closure}` }, count);
        receipt.refused += count;
        receipt.reason ||= `the run ${traceId} ${closure === "deleted" ? "was deleted" : "has expired"}`;
      }
    }
    return chunks.filter(({ traceId }) => !closed.has(traceId));
  }

  /** A new schema is work for analysis too, so its size counts for the first chunk that names it. */
  #handOver({ chunks }: Rows, { batch, received }: Group, newSchemas: Map<string, number>): void {
    const { recent, scheduler } = this.parts;
    let records = 0;
    for (const { chunk, row, onStored } of chunks) {
      const { traceId, service, count, size, shared } = chunk;
      let bytes = row.length;
      for (const hash of newSchemas.size > 0 ? shared : []) {
        bytes += newSchemas.get(hash) ?? 0;
        newSchemas.delete(hash);
      }
      onStored?.();
      recent.add(traceId, row, { bytes: Math.max(size, row.length), records: count });
      scheduler.add({ traceId, service, batch, since: received, bytes });
      records += count;
    }
    metricsOf(this.parts.db).storedRecords.inc(records);
  }
}
