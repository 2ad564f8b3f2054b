import { randomUUID } from "node:crypto";
import { fingerprint } from "@toolglass/schemas/fingerprint";
import { toolCall } from "@toolglass/sdk";
import { toJsonText } from "../json.ts";
import { requireCount, requireOneOf } from "../options.ts";
import { contractOf } from "../schema/contract.ts";
import type { Schema } from "../schema/types.ts";
import { type Handled, handle, type Proposal } from "./pipeline.ts";
import { orThrow } from "./present.ts";
import { recoveryFor } from "./recover.ts";
import { parseArguments, screen } from "./screen.ts";
import type { Definition, EffectDefinition, GuardedTool, ReadDefinition, Stored, ToolOf } from "./types.ts";

/**
 * A tool whose calls are proposals: it executes only those that are valid, authorised, confirmed and not done before.
 *
 * @example const refund = guardTool({ name: "refund", schema, sideEffect: { key: ({ order }) => order }, execute });
 */
export function guardTool<S extends Schema, Result, Context = unknown>(
  definition: ReadDefinition<S, Result, Context>,
): ToolOf<S, Result, Context, false>;
export function guardTool<S extends Schema, Result, Context = unknown>(
  definition: EffectDefinition<S, Result, Context>,
): ToolOf<S, Stored<Result>, Context, true>;
export function guardTool(tool: Definition): GuardedTool<unknown> {
  refuseMistakes(tool);
  const { name, description, version } = tool;
  const { json, closed } = contractOf(tool.schema);
  const jsonSchema = tool.extraKeys === "report" ? json : closed;
  const schemaVersion = version ?? fingerprint(jsonSchema);
  const sideEffect = Boolean(tool.sideEffect);
  const recovery = recoveryFor(tool);

  async function recorded(proposal: Proposal): Promise<Handled> {
    const { id: callId, arguments: text } = proposal.call;
    const options = { name, description, version, sideEffect, schema: jsonSchema, callId, arguments: text };
    let handled!: Handled;
    // The span's result is the tool's own, without our envelope.
    await toolCall(options, async (record) => {
      handled = await handle(proposal, record);
      return handled.outcome.ok ? handled.outcome.result : undefined;
    });
    return handled;
  }

  const propose: GuardedTool["propose"] = async (call, policy) => {
    const { outcome, args } = await recorded({ tool, schemaVersion, call, policy });
    if (outcome.ok) recovery.remember(args, policy.context, outcome.result);
    if (outcome.ok || policy.signal?.aborted || !["error", "timeout"].includes(outcome.status)) return outcome;
    const substitute = await recovery.substitute(call.id, outcome.arguments, args, policy);
    if (!substitute) return outcome;
    return { ok: true, tool: name, callId: call.id, arguments: outcome.arguments, extraKeys: [], ...substitute };
  };

  return {
    name,
    description,
    sideEffect,
    jsonSchema,
    propose,
    call: async (args, policy = {}) =>
      orThrow(await propose({ id: randomUUID(), arguments: toJsonText(args) }, policy)),
    async needsApproval(args, context) {
      const screened = await screen(tool, parseArguments(args), context);
      return screened.status === "allowed" && screened.needsApproval;
    },
  };
}

/** For callers without types: each of these would switch a safeguard off. */
function refuseMistakes({ name, sideEffect, fallback, stale, timeoutMs, onError, extraKeys }: Definition): void {
  requireCount("timeoutMs", timeoutMs, 1);
  requireOneOf("onError", onError, ["result", "throw"]);
  requireOneOf("extraKeys", extraKeys, ["refuse", "report"]);
  if (sideEffect && typeof sideEffect.key !== "function") {
    throw new TypeError(`${name}: sideEffect needs a key, as in { key: (args) => args.orderId }`);
  }
  if (sideEffect ? fallback || stale : fallback?.sideEffect) {
    throw new TypeError(`${name}: only reads can have, or be, a fallback or a stale result`);
  }
}
