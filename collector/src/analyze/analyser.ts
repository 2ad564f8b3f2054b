import { pagesOf } from "../base/pages.ts";
import type { Database } from "../store/database.ts";
import type { Epochs } from "../store/epochs.ts";
import { rescoreFrozen } from "../store/expired-runs.ts";
import type { Generations } from "../store/generations.ts";
import { metricsOf } from "../store/metrics.ts";
import { FROZEN } from "../store/slice-format.ts";
import { insertAnalysed } from "../store/slices.ts";
import { StorageError } from "../store/storage-error.ts";
import { Linker } from "./linker.ts";
import type { Results } from "./results/task.ts";
import type { RunTasks, Turn } from "./run-tasks.ts";
import { asLinkedNow, type Moves, movesIn, placeInSessions, type UsedPlaces } from "./sessions.ts";
import type { SetAside } from "./set-aside.ts";
import { AnalysisError } from "./thread/analysis-thread.ts";
import { type RunRef, traceRef } from "./thread/run-ref.ts";

const SESSIONS_AT_A_TIME = 200;

/** Whether the same runs would fail in the same way again. A damaged file is mended meanwhile. */
const isFaultOfRuns = (error: unknown): error is Error =>
  error instanceof AnalysisError || (error instanceof StorageError && error.fault === "too_costly");

/** What analyses that call for each other share. */
interface Chain {
  used: UsedPlaces;
  /** Set while the linker waits for the chain. Lone calls that turn up then must wait for the linker in turn. */
  toLink?: Results["loneCalls"];
}

/** Analyses traces again from all their stored spans, and replaces their rows. */
export class Analyser {
  readonly #linker: Linker;
  #resendDefinitions = false;

  constructor(
    private readonly db: Database,
    private readonly epochs: Epochs,
    private readonly generations: Generations,
    private readonly tasks: RunTasks,
    private readonly setAside: SetAside,
    private readonly onWritten: () => void,
    private readonly catchStragglers: (traceIds: () => Iterable<string>) => Promise<void>,
  ) {
    this.#linker = new Linker(db);
  }

  analyse(traceIds: readonly string[]): Promise<void> {
    return this.#all(traceIds.map(traceRef));
  }

  /** As many of the traces as fit one turn. Says which are left, and which are large. */
  async turn(traceIds: readonly string[], size: "small" | "large"): Promise<Record<"left" | "large", Set<string>>> {
    const { left, large } = await this.#turn(traceIds.map(traceRef), size === "small");
    return { left: new Set(left.map(({ key }) => key)), large: new Set(large.map(({ key }) => key)) };
  }

  /** For sessions that have lost a turn or their scores. */
  async placeAgain(sessionKeys: readonly string[]): Promise<void> {
    for (const page of pagesOf(sessionKeys, () => 1, SESSIONS_AT_A_TIME)) {
      const used: UsedPlaces = new Map();
      await this.#move(await movesIn(this.db, new Set(page), used), { used });
    }
  }

  async #all(runs: readonly RunRef[], chain?: Chain): Promise<void> {
    for (let left = runs; left.length > 0; ) left = (await this.#turn(left, false, chain)).left;
  }

  async #turn(
    runs: readonly RunRef[],
    leavesLarge: boolean,
    chain: Chain = { used: new Map() },
  ): Promise<Turn<Results>> {
    try {
      const generation = await this.generations.current("analyze");
      const turn = await this.#resultsOf(runs, leavesLarge, generation, chain);
      await this.#write(turn.outputs, generation);
      // Definitions that it took for stored may have been erased meanwhile.
      if (generation !== (await this.generations.current("analyze"))) return await this.#turn(runs, leavesLarge, chain);
      const arrivals = turn.outputs.flatMap((output) => output.arrivals);
      await this.#move(await placeInSessions(this.db, arrivals, chain.used), chain);
      const loneCalls = turn.outputs.flatMap((output) => output.loneCalls);
      if (chain.toLink) chain.toLink.push(...loneCalls);
      else await this.#link(loneCalls);
      await this.catchStragglers(() => runs.flatMap((run) => run.members ?? run.traceIds));
      return turn;
    } catch (error) {
      this.#resendDefinitions = true;
      throw error;
    }
  }

  async #move({ toAnalyse, toRescore }: Moves, chain: Chain): Promise<void> {
    const needsLinker = ({ members }: RunRef) => members !== undefined && !chain.toLink;
    const [linked, others] = [toAnalyse.filter(needsLinker), toAnalyse.filter((run) => !needsLinker(run))];
    await this.#rescore(toRescore, chain);
    await this.#all(others, chain);
    if (linked.length === 0) return;
    const toLink: Results["loneCalls"] = [];
    await this.#linker.inTurn(async () => this.#all(await asLinkedNow(this.db, linked), { ...chain, toLink }));
    await this.#link(toLink);
  }

  async #rescore(frozen: Moves["toRescore"], chain: Chain): Promise<void> {
    if (frozen.length === 0) return;
    for (const { run, turn } of frozen) await rescoreFrozen(this.db, run.key, turn);
    this.onWritten();
    const arrivals = frozen.map((member) => ({ ...member, version: FROZEN }));
    await this.#move(await placeInSessions(this.db, arrivals, chain.used), chain);
    await this.catchStragglers(() => frozen.map(({ turn }) => turn.traceId));
  }

  async #link(toLink: Results["loneCalls"]): Promise<void> {
    const write = (runs: RunRef[]) => this.#all(runs, { used: new Map(), toLink });
    while (toLink.length > 0) await this.#linker.link(toLink.splice(0), write);
  }

  /** A run that analysis cannot finish is set aside. Where it is not known which one that is, they are halved. */
  async #resultsOf(
    runs: readonly RunRef[],
    leavesLarge: boolean,
    generation: number,
    chain: Chain,
  ): Promise<Turn<Results>> {
    const input = { epoch: await this.epochs.forWriting(), generation, resendDefinitions: this.#resendDefinitions };
    this.#resendDefinitions = false;
    try {
      return await this.tasks.turn("results", input, runs, { leavesLarge });
    } catch (error) {
      if (!isFaultOfRuns(error)) throw error;
      this.#resendDefinitions = true;
      const blamed = error instanceof AnalysisError ? error.runKey : undefined;
      const culprit = runs.find(({ key }) => key === blamed || runs.length === 1);
      const middle = Math.ceil(runs.length / 2);
      if (culprit) await this.setAside.add(culprit, error.message);
      else for (const half of [runs.slice(0, middle), runs.slice(middle)]) await this.#all(half, chain);
      return { outputs: [], left: culprit ? [...runs] : [], large: [] };
    }
  }

  async #write(outputs: readonly Results[], generation: number): Promise<void> {
    if (outputs.every(({ activity }) => activity.length === 0)) return;
    await insertAnalysed(this.db, outputs, generation);
    for (const { cutPaths } of outputs)
      if (cutPaths > 0) metricsOf(this.db).capsReached.inc({ cap: "path_name" }, cutPaths);
    this.onWritten();
  }
}
