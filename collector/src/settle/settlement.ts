import { z } from "zod";
import { log } from "../log.ts";
import { metrics } from "../metrics.ts";
import { type Database, insertRows } from "../store/database.ts";
import { insertLinks, linksOf, membersOf } from "../store/links.ts";
import { readChunkRows } from "../store/spans.ts";
import { State } from "../store/state.ts";
import { AnalysisError, type Analyst } from "../worker/analyst.ts";
import type { RecentTraces } from "./recent-traces.ts";
import type { SettleInput, SettleOutput } from "./settle-task.ts";

type Group = [link: string, traceIds: string[]];

/** Analyses traces again from all their stored spans, and replaces their rows. */
export class Settlement {
  readonly #epochs: State<number>;
  #epoch: number | undefined;
  #resendDefinitions = false;

  constructor(
    private readonly db: Database,
    private readonly analyst: Analyst,
    private readonly recent: RecentTraces,
    private readonly onWritten: () => void,
    private readonly catchStragglers: (traceIds: () => Iterable<string>) => Promise<void>,
  ) {
    this.#epochs = new State(db, "epoch", z.number());
  }

  /** Read after the spans were stored, so that a reanalysis either sees those spans or is seen here. */
  async epoch(): Promise<number> {
    if (this.#epoch === undefined || !this.db.isExclusive) {
      const stored = (await this.#epochs.all("settle")).get("rules") ?? 0;
      this.#epoch = Math.max(stored, this.#epoch ?? 0);
    }
    return this.#epoch;
  }

  /** From now on, new rows replace all that were written before. */
  async nextEpoch(): Promise<number> {
    const epoch = (await this.epoch()) + 1;
    await this.#epochs.set("rules", epoch);
    this.#epoch = epoch;
    return epoch;
  }

  /** Returns the large runs among them. */
  async settle(traceIds: readonly string[]): Promise<SettleOutput["large"]> {
    try {
      const epoch = await this.epoch();
      const outputs = await this.#analyse(
        traceIds.map((id): Group => ["", [id]]),
        epoch,
        false,
      );
      const links = outputs.flatMap((output) => output.links);
      await insertLinks(this.db, links);
      const earlier = await linksOf(
        this.db,
        outputs.flatMap((output) => output.relinked),
        "settle",
      );
      const groups = await membersOf(this.db, [...new Set([...links.map(([, link]) => link), ...earlier])], "settle");
      if (groups.length > 0) outputs.push(...(await this.#analyse(groups, epoch, true)));
      await this.#write(outputs);
      await this.catchStragglers(() => [...traceIds, ...groups.flatMap(([, members]) => members)]);
      return outputs.flatMap((output) => output.large);
    } catch (error) {
      this.#resendDefinitions = true;
      throw error;
    }
  }

  async #rowsOf(traceIds: Iterable<string>): Promise<Buffer[]> {
    const [rows, unknown]: [Buffer[], string[]] = [[], []];
    for (const id of traceIds) {
      const held = this.recent.get(id);
      if (held) for (const row of held) rows.push(row);
      else unknown.push(id);
    }
    return rows.concat(await readChunkRows(this.db, unknown, "settle"));
  }

  /** When analysis fails, the batch is halved until the run at fault stands alone. */
  async #analyse(units: readonly Group[], epoch: number, areLinked: boolean, bare = false): Promise<SettleOutput[]> {
    const rows = await this.#rowsOf(new Set(units.flatMap(([, traceIds]) => traceIds)));
    const input: SettleInput = {
      epoch,
      bare,
      groups: areLinked ? [...units] : undefined,
      resendDefinitions: this.#resendDefinitions,
    };
    this.#resendDefinitions = false;
    try {
      return [await this.analyst.run("settle", input, rows)];
    } catch (error) {
      if (!(error instanceof AnalysisError)) throw error;
      if (units.length > 1) {
        const half = Math.ceil(units.length / 2);
        return [
          ...(await this.#analyse(units.slice(0, half), epoch, areLinked)),
          ...(await this.#analyse(units.slice(half), epoch, areLinked)),
        ];
      }
      log.error(
        { traceId: units[0]?.[1][0], err: error },
        bare ? "A run could not be read" : "A run could not be analysed; only its spans are counted",
      );
      metrics.unanalysed.inc({ reason: bare ? "unreadable" : "analysis_failed" });
      return bare ? [] : this.#analyse(units, epoch, areLinked, true);
    }
  }

  /** Activity goes last: a rollup that has seen the count must also have seen the rows. */
  async #write(outputs: readonly SettleOutput[]): Promise<void> {
    const { db } = this;
    const activity = outputs.flatMap((output) => output.activity);
    if (activity.length === 0) return;
    await insertRows(
      db,
      "definitions",
      outputs.flatMap((output) => output.definitions),
      "settle",
    );
    const data = outputs.map(({ slices }) => Buffer.from(slices.buffer, slices.byteOffset, slices.length));
    await db.insert({ table: "slices", columns: outputs[0]?.columns ?? "", format: "Native", data }, "settle");
    await insertRows(db, "activity", activity, "settle");
    this.onWritten();
  }
}
