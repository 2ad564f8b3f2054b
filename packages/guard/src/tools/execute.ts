import { setTimeout as sleep } from "node:timers/promises";
import { comparableText, messageOf, toJsonText } from "../json.ts";
import { embeddedLedger } from "../ledger/embedded.ts";
import type { AuditRecord, ClaimRequest, Ledger, OwnedClaim } from "../ledger/ledger.ts";
import { type Ending, withDeadline } from "./deadline.ts";
import type { CallNotDone, Definition, Policy } from "./types.ts";

export const DEFAULT_TIMEOUT_MS = 30_000;
/** Time for a claim's owner to write the audit record and the reply, on top of the tool's own. */
const LEASE_MARGIN_MS = 5000;
const MAX_POLL_MS = 500;

type Effect = NonNullable<Definition["sideEffect"]>;

export interface Cleared {
  tool: Definition;
  args: unknown;
  record: Omit<AuditRecord, "idempotencyKey" | "at">;
  policy: Policy<unknown>;
}

export type Executed =
  | { status: "executed" | "replayed"; result: unknown }
  | { status: CallNotDone["status"]; message: string; thrown?: { error: unknown } };

/** Idempotency, the audit record, and only then execution. */
export const execute = (call: Cleared): Promise<Executed> =>
  call.tool.sideEffect ? executeOnce(call, call.tool.sideEffect) : executeRead(call);

async function executeRead(call: Cleared): Promise<Executed> {
  await audit(call, null);
  const { ending } = await start(call, null);
  if ("result" in ending) return { status: "executed", result: ending.result };
  return {
    status: ending.interruption === "timeout" ? "timeout" : "error",
    message: messageOf(ending.error),
    thrown: ending,
  };
}

async function executeOnce(call: Cleared, effect: Effect): Promise<Executed> {
  const { tool, args, record, policy } = call;
  const key = effect.key(args, policy.context);
  if (typeof key !== "string" || !key)
    throw new TypeError(`The idempotency key of ${tool.name} must be non-empty text`);
  const ledger = policy.ledger ?? embeddedLedger();
  const leaseMs = (tool.timeoutMs ?? DEFAULT_TIMEOUT_MS) + LEASE_MARGIN_MS;
  const request = { tool: tool.name, key, arguments: comparableText(record.arguments), leaseMs };

  const claim = await claimOrWait(ledger, request, policy.signal);
  if (claim.state === "done") return { status: "replayed", result: JSON.parse(claim.reply) };
  if (claim.state === "uncertain") return { status: "uncertain", message: inDoubt(claim.reason) };
  if (claim.state === "conflict") {
    return { status: "key_conflict", message: "This action was already requested with other arguments" };
  }

  try {
    await audit(call, key, ledger);
  } catch (error) {
    await claim.release().catch(warnUnrecorded);
    throw error;
  }

  const { ending, settled } = await start(call, key);
  const executed = await recordEnding(claim, ending, effect);
  // A tool that outlives its time-out may still tell us what happened.
  if ("error" in ending && ending.interruption) {
    settled.then((late) => recordEnding(claim, late, effect)).catch(warnUnrecorded);
  }
  return executed;
}

/** While another caller holds the claim, waits for its reply or for its lease to end. */
async function claimOrWait(ledger: Ledger, request: ClaimRequest, signal: AbortSignal | undefined) {
  for (let pollMs = 20; ; pollMs = Math.min(2 * pollMs, MAX_POLL_MS)) {
    signal?.throwIfAborted();
    const claim = await ledger.claim(request);
    if (claim.state !== "running") return claim;
    await sleep(pollMs);
  }
}

async function recordEnding(claim: OwnedClaim, ending: Ending, effect: Effect): Promise<Executed> {
  if ("result" in ending) {
    const reply = toJsonText(ending.result);
    await claim.complete(reply).catch(warnUnrecorded);
    return { status: "executed", result: JSON.parse(reply) };
  }
  const message = messageOf(ending.error);
  if (!ending.interruption && effect.didNothing?.(ending.error) === true) {
    await claim.release().catch(warnUnrecorded);
    return { status: "error", message, thrown: ending };
  }
  await claim.doubt(message).catch(warnUnrecorded);
  return { status: "uncertain", message: inDoubt(message), thrown: ending };
}

async function audit({ record, policy }: Cleared, idempotencyKey: string | null, ledger?: Ledger) {
  const entry = { ...record, idempotencyKey, at: new Date() };
  await policy.audit?.(structuredClone(entry));
  await ledger?.audit(entry);
  policy.signal?.throwIfAborted();
}

function start({ tool, args, policy: { context, signal } }: Cleared, idempotencyKey: string | null) {
  const work = (signal: AbortSignal) => tool.execute(args, { context, signal, idempotencyKey });
  return withDeadline(work, tool.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal);
}

const inDoubt = (reason: string) =>
  `It is not known whether this action happened (${reason}). It will not be run again until a person has checked`;

/** The caller still gets the true outcome, and the claim turns uncertain when its lease ends. */
const warnUnrecorded = (error: unknown) =>
  process.emitWarning(`The ledger could not record how a side effect ended: ${messageOf(error)}`, "ToolglassGuard");
