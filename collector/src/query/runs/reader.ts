import type { Specimen } from "@toolglass/analysis/policy/trial";
import type { Filters } from "@toolglass/core/api/query";
import { parseJson } from "@toolglass/core/json";
import type { RunTasks } from "../../analyze/run-tasks.ts";
import { traceRef } from "../../analyze/thread/run-ref.ts";
import type { TaskInput, TaskName, TaskOutput } from "../../analyze/thread/tasks.ts";
import { EXPIRED_VIEWS, whole } from "../../analyze/views/expired.ts";
import { type SampleText, samplesOf } from "../../analyze/views/samples.ts";
import { share } from "../../base/memory.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Database } from "../../store/database.ts";
import { readExpiredRun } from "../../store/expired-runs.ts";
import { runsAt } from "../../store/links.ts";
import { deliveriesOf } from "../../store/spans.ts";
import { withPlaces } from "../../store/turns.ts";
import { otlpPieces } from "./otlp.ts";

/** What the runs that one request tries rules on may take, as text. */
const SPECIMEN_CHARACTERS = share(32);

/** A trace id in hex of either case, or in base64, as lower-case hex. */
export function traceIdOf(text: string): string {
  if (/^[\da-f]{32}$/i.test(text)) return text.toLowerCase();
  if (/^[\w+/-]{22}(?:==)?$/.test(text)) return Buffer.from(text, "base64").toString("hex");
  throw new Refusal("bad_parameter", "traceId: expected 32 hex digits");
}

const notFound = (what: string, traceId: string, hasExpired: boolean) =>
  new Refusal(
    "not_found",
    hasExpired ? `The content of the run ${traceId} has expired` : `No ${what} with the trace id ${traceId}`,
  );

/** Shows one run by analysing its stored spans again, so that a page and the numbers can never disagree on the rules. */
export class RunReader {
  constructor(
    private readonly db: Database,
    private readonly tasks: RunTasks,
    /** Brings the rows of these traces up to today's rules. */
    private readonly renew: (traceIds: readonly string[]) => Promise<void>,
  ) {}

  async read<Name extends Extract<TaskName, "detail" | "part" | "next" | "span">>(
    task: Name,
    input: TaskInput<Name> & { traceId: string },
  ): Promise<NonNullable<TaskOutput<Name>>> {
    const { db } = this;
    const traceId = traceIdOf(input.traceId);
    const [run = traceRef(traceId)] = await withPlaces(db, [await this.#runAt(traceId)], "read");
    const [output] = await Promise.all([this.tasks.on(task, input, run), this.renew(run.traceIds)]);
    if (output) return output;
    const expired = await readExpiredRun(db, traceId, run.traceIds);
    const view = EXPIRED_VIEWS[task];
    if (expired && view) return view(input as never, expired) as NonNullable<TaskOutput<Name>>;
    throw notFound(task === "span" ? "such span in a run" : "run", traceId, Boolean(expired));
  }

  /** By trace id, in the order given. Those of a run whose content has expired have no text. */
  async samples(traceIds: readonly string[], filters: Filters): Promise<Map<string, SampleText[]>> {
    const found = new Map(traceIds.map((id): [string, SampleText[]] => [id, []]));
    const unread = new Set(traceIds);
    const runs = await runsAt(this.db, traceIds, "read");
    for await (const outputs of this.tasks.turns("samples", filters, runs, { mostStretches: 1 })) {
      for (const [traceId, samples] of outputs.flat()) {
        found.set(traceId, samples);
        unread.delete(traceId);
      }
    }
    for (const traceId of unread) {
      const kept = await readExpiredRun(this.db, traceId, [traceId]);
      if (kept) found.set(traceId, samplesOf(whole(kept), filters));
    }
    return found;
  }

  /** As many of the runs as can be held, cut down to what rules see. */
  async specimens(traceIds: readonly string[]): Promise<Specimen[]> {
    const specimens: Specimen[] = [];
    let characters = 0;
    for await (const outputs of this.tasks.turns("specimens", {}, await runsAt(this.db, traceIds, "read"), {
      mostStretches: 1,
    })) {
      for (const text of outputs.flat()) {
        characters += text.length;
        if (characters > SPECIMEN_CHARACTERS) return specimens;
        specimens.push(parseJson(text) as unknown as Specimen);
      }
    }
    return specimens;
  }

  /** Requests that could be sent again, a few runs at a time, so that the reader can stop when it has enough. */
  async *replayCases(traceIds: readonly string[], input: TaskInput<"replayCases">) {
    const runs = await runsAt(this.db, traceIds, "read");
    for await (const outputs of this.tasks.turns("replayCases", input, runs, { mostStretches: 1 }))
      yield* outputs.flat();
  }

  /** The run as the text of one OTLP/JSON request, a piece at a time. */
  async otlp(id: string): Promise<AsyncIterable<string>> {
    const { db } = this;
    const traceId = traceIdOf(id);
    const { traceIds } = await this.#runAt(traceId);
    const deliveries = await deliveriesOf(db, traceIds, "read");
    if (deliveries.length > 0) return otlpPieces(db, deliveries);
    throw notFound("run", traceId, Boolean(await readExpiredRun(db, traceId, traceIds)));
  }

  async #runAt(traceId: string) {
    return (await runsAt(this.db, [traceId], "read"))[0] ?? traceRef(traceId);
  }
}
