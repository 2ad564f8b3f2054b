import { type LoneCall, loneCallOf } from "@toolglass/analysis/links/lone-call";
import type { Run } from "@toolglass/analysis/run";
import { inSession, isPlain, turnOf } from "@toolglass/analysis/sessions/turn";
import type { SpanFact } from "@toolglass/core/facts";
import { LONGEST_PATH_NAME } from "@toolglass/core/measures";
import { LRUCache } from "lru-cache";
import type { StoredCall } from "../../store/lone-calls.ts";
import { Block } from "../../store/native.ts";
import { BUCKETS_AN_HOUR, versionOf } from "../../store/slice-format.ts";
import type { Arrival } from "../sessions.ts";
import type { Material } from "../thread/material.ts";
import type { Progress } from "../thread/progress.ts";
import type { RunReading } from "../thread/run-reading.ts";
import { BYTES_AT_A_TIME } from "../thread/small-runs.ts";
import { NewDefinitions } from "./definitions.ts";
import { pathOf, SLICE_COLUMNS } from "./slice-columns.ts";
import { type Slice, type SliceOwner, slicesOf } from "./slices.ts";

export interface ResultsInput {
  epoch: number;
  /** Definitions are stored once in each: see store/generations.ts. */
  generation: number;
  /** The last task's definitions did not reach storage. */
  resendDefinitions: boolean;
}

export interface Results {
  /** Rows of `slices`, in Native format. */
  slices: Uint8Array;
  columns: string;
  activity: { hour: number; writes: number; run_end: number }[];
  definitions: { fingerprint: string; definition: string }[];
  /** Traces that are or were lone model calls. They get no slices until it is known which run they are in. */
  loneCalls: (StoredCall<LoneCall> & { chunks: number })[];
  /** Runs that are in a session, or may have been. */
  arrivals: Arrival[];
  /** Runs with a name that was cut in their path. */
  cutPaths: number;
}

/** The generation in which each was stored, by workspace and fingerprint. */
const storedDefinitions = new LRUCache<string, number>({ max: 100_000 });

class ResultRows {
  readonly block = new Block(SLICE_COLUMNS);
  readonly activity = new Map<number, Results["activity"][number]>();
  readonly definitions: NewDefinitions;
  cutPaths = 0;
  #unwritten: Slice[] = [];
  #bytes = 0;

  constructor(
    private readonly progress: Progress,
    isStored: (fingerprint: string) => boolean,
  ) {
    this.definitions = new NewDefinitions({ has: isStored });
  }

  add(owner: SliceOwner, everySpan: readonly SpanFact[], bytes: number): void {
    const { run } = owner;
    if (run) this.definitions.add(run);
    if (run && pathOf(run).some(({ length }) => length > LONGEST_PATH_NAME)) this.cutPaths++;
    for (const slice of slicesOf(owner, everySpan)) {
      const hour = Math.floor(slice.bucket / BUCKETS_AN_HOUR);
      const activity = this.activity.get(hour) ?? { hour, writes: 0, run_end: 0 };
      activity.writes++;
      activity.run_end = Math.max(activity.run_end, Math.floor(run?.end ?? 0));
      this.activity.set(hour, activity);
      this.#unwritten.push(slice);
    }
    this.#bytes += bytes;
    if (this.#bytes >= BYTES_AT_A_TIME) this.flush();
  }

  flush(): void {
    this.progress.begin(this.#bytes);
    if (this.#unwritten.length > 0) this.block.add(this.#unwritten);
    this.#unwritten = [];
    this.#bytes = 0;
  }
}

/** The call to link, `null` for a trace that may have been linked before, and `undefined` for any other trace. */
function callToLink(run: Run, everySpan: readonly SpanFact[], chunks: number): LoneCall | null | undefined {
  if (!everySpan.some(({ parentId, fact }) => !parentId && fact.kind === "model")) return undefined;
  const call = loneCallOf(run);
  if (call && call.offers.length + call.seeks.length > 0) return call;
  return chunks > 1 ? null : undefined;
}

/** Nothing for a run that cannot be in a session, and cannot have been. */
function arrivalOf({ ref, chunks, scores }: RunReading, turn: Arrival["turn"], version: number): Arrival[] {
  const { key, traceIds, members, stretch } = ref;
  const session = scores.findLast((score) => score.session)?.session;
  const scored = session ? { session, scores: scores.map(({ name, value }) => ({ name, value })) } : undefined;
  if (chunks === 0 || stretch || !(turn || scored || members || chunks > 1)) return [];
  const [run, isNew] = [{ key, traceIds, members }, chunks === 1 && !members && !ref.place];
  // One that was given a place, even an empty one, has a summary that must follow.
  return turn && isPlain(turn) && !scored && !members && !ref.place
    ? [{ run, version, isNew, plainIn: turn.session }]
    : [{ run, version, isNew, turn, scored }];
}

/** Analyses whole runs, and gives the rows that replace their old ones. */
export function resultsTask(
  { epoch, generation, resendDefinitions }: ResultsInput,
  { runs, workspace, rules, progress }: Material,
): Results {
  if (resendDefinitions) storedDefinitions.clear();
  const keyOf = (fingerprint: string) => `${workspace} ${fingerprint}`;
  const results = new ResultRows(progress, (fingerprint) => storedDefinitions.get(keyOf(fingerprint)) === generation);
  const loneCalls: Results["loneCalls"] = [];
  const arrivals: Arrival[] = [];
  for (const reading of runs) {
    const { ref, chunks, received, everySpan } = reading;
    const alone = reading.analysedAlone(rules);
    const run = alone && inSession(alone, rules, ref.place);
    // A linked run can also shrink, so no count orders its versions. The last one that is written stands.
    const count = ref.members && ref.key !== ref.traceIds[0] ? 0 : chunks;
    const version = versionOf(epoch, count);
    const call = run && !ref.members && ref.stretch === undefined ? callToLink(run, everySpan, chunks) : undefined;
    if (call !== undefined) {
      loneCalls.push({ traceId: ref.key, version, call, chunks });
      continue;
    }
    const scores = [...reading.scores, ...(ref.place?.scores ?? []).map((score) => ({ ...score, ofSession: true }))];
    results.add(
      { key: ref.key, run, scores, received, version, isListed: run?.isRun === true && !ref.stretch },
      everySpan,
      reading.bytes,
    );
    arrivals.push(...arrivalOf(reading, alone && turnOf(alone, rules, ref.place), version));
  }
  results.flush();

  const definitions = [...results.definitions.found].map(([fingerprint, definition]) => ({
    fingerprint,
    definition: JSON.stringify(definition),
  }));
  for (const { fingerprint } of definitions) storedDefinitions.set(keyOf(fingerprint), generation);
  return {
    slices: results.block.finish(),
    columns: results.block.names,
    activity: [...results.activity.values()],
    definitions,
    loneCalls,
    arrivals,
    cutPaths: results.cutPaths,
  };
}
