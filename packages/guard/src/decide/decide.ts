import { AsyncLocalStorage } from "node:async_hooks";
import { isObject } from "@toolglass/core/json";
import { MODES } from "@toolglass/core/outcomes";
import { fingerprint } from "@toolglass/schemas/fingerprint";
import { currentTraceId, type DecisionRecord, decision, run } from "@toolglass/sdk";
import { requireCount, requireOneOf } from "../options.ts";
import { contractOf } from "../schema/contract.ts";
import type { OutputOf, Schema } from "../schema/types.ts";
import type { CallNotDone } from "../tools/types.ts";
import { climb } from "./climb.ts";
import { ladderOf } from "./ladder.ts";
import type { Attempt, DecideRequest, Decision, Refusal, Trail } from "./types.ts";

type Request = DecideRequest<Schema, unknown>;

/** Fails the decision's span when no model replied, since there may be no attempt to show it on. */
class NoReply extends Error {
  override name = "NoReply";
}

/**
 * Asks for structured output, and gives a value that passed every check or a refusal that says why not.
 *
 * @example const ticket = await decide({ schemaId: "ticket", schema: Ticket, model: openai("gpt-5"), prompt });
 */
export async function decide<S extends Schema, Result = undefined>(
  typed: DecideRequest<S, Result>,
): Promise<Decision<OutputOf<S>, Result>> {
  const request = typed as Request;
  requireOneOf("risk", request.risk, ["low", "medium", "high"]);
  requireOneOf("mode", request.mode, MODES);
  requireCount("retries", request.retries, 0);
  const work = () => recorded(request);
  return (currentTraceId() ? work() : run(request.schemaId, work)) as Promise<Decision<OutputOf<S>, Result>>;
}

async function recorded(request: Request) {
  const { schemaId, version, schema, mode = "strict" } = request;
  const outside = withHooksBoundHere(request);
  let decided: Decision<unknown, unknown> | undefined;
  await decision({ schemaId, version, schema: contractOf(schema).json, mode }, async (recorder) => {
    decided = await conclude(outside, recorder);
    recorder.action(decided.action);
    if (!decided.ok && decided.attempts.every(({ outcome }) => outcome === "provider_error")) {
      throw new NoReply(decided.refusal.message);
    }
  }).catch((error) => {
    if (!(error instanceof NoReply)) throw error;
  });
  return decided;
}

/** A model call that a hook makes inside the decision's span would be taken for another attempt. */
function withHooksBoundHere(request: Request): Request {
  const { checks, unsure, review, act } = request;
  const bound = <Hook extends (value: never) => unknown>(hook: Hook) => AsyncLocalStorage.bind(hook);
  return {
    ...request,
    checks: checks?.map(bound),
    unsure: unsure && bound(unsure),
    review: review && bound(review),
    act: act && bound(act),
  };
}

async function conclude(request: Request, recorder: DecisionRecord): Promise<Decision<unknown, unknown>> {
  const { schemaId, model, fallbacks = [], risk = "medium", mode = "strict", capabilities, checks = [], act } = request;
  const contract = contractOf(request.schema);
  const attempts: Attempt[] = [];
  const trail = { schemaId, version: request.version ?? fingerprint(contract.json), attempts };
  const refuse = (kind: Refusal["kind"], message: string, candidate?: unknown, reviewable = true) =>
    refusalOf(request, trail, { kind, message, reviewable, issues: attempts.at(-1)?.issues ?? [] }, candidate);

  const { rungs, obstacles } = ladderOf({
    models: [model, ...fallbacks],
    schema: contract.json,
    risk,
    mode,
    capabilities,
  });
  const standards = { contract, checks, allowProse: risk !== "high" };
  const verdict = await climb(rungs, { request, standards, recorder, attempts });
  const last = attempts.at(-1);
  if (!verdict || !last) return refuse("no_capable_model", obstacles.join("; "));
  const { outcome, message, value, final } = verdict;
  if (outcome !== "ok") return refuse(outcome, message, value, !final);

  const doubt = await request.unsure?.(value);
  if (doubt) {
    recorder.verdict({ outcome: "ok", reason: String(doubt) });
    return refuse("unsure", String(doubt), value);
  }

  request.signal?.throwIfAborted();
  const result = await act?.(value);
  if (isCallNotDone(result)) return refuse("not_done", `${result.tool}: ${result.message}`, value);
  const how = { model: last.model, mode: last.mode, downgrade: last.downgrade };
  return { ok: true, action: act ? "executed" : "returned", value, result, ...how, ...trail };
}

async function refusalOf({ review, signal }: Request, trail: Trail, refusal: Refusal, candidate: unknown) {
  signal?.throwIfAborted();
  const queue = refusal.reviewable ? review : undefined;
  await queue?.({ ...trail, refusal, candidate });
  return { ok: false, action: queue ? "queued" : "rejected", refusal, ...trail } as const;
}

const isCallNotDone = (result: unknown): result is CallNotDone =>
  isObject(result) && result.ok === false && "callId" in result && "tool" in result;
