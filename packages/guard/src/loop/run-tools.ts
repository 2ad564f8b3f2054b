import type { UserRule } from "@toolglass/core/user-rules";
import { run } from "@toolglass/sdk";
import { messageOf } from "../json.ts";
import { askModel, messagesOf, type ProposedCall } from "../model.ts";
import { requireCount } from "../options.ts";
import { byName } from "../tools/by-name.ts";
import { WAITING } from "../tools/pipeline.ts";
import { orThrow, outputOf, present } from "../tools/present.ts";
import { checkedRules, either, forbiddenBy } from "../tools/rules.ts";
import { parseArguments } from "../tools/screen.ts";
import type { CallNotDone, CallOutcome, GuardedTool, Policy } from "../tools/types.ts";
import { endsInCycle } from "./cycles.ts";
import { beginWith, type Progress, restore, save } from "./progress.ts";
import type { LoopRequest, LoopResult, StepView, Stop } from "./types.ts";

interface Loop {
  request: LoopRequest<unknown>;
  tools: Map<string, GuardedTool>;
  rules: UserRule[];
  progress: Progress;
}

/** Fails the run's span, which would otherwise look like a good run. */
class LimitReached extends Error {
  override name = "LimitReached";
  readonly status: "max_steps" | "loop";

  constructor(reason: string, status: LimitReached["status"]) {
    super(reason);
    this.status = status;
  }
}

/**
 * Lets a model work with guarded tools until it answers. However the run ends, the result lists what was done and what
 * was not: a failure is a `status`, and only a mistake in the request throws.
 */
export async function runTools<Context = undefined>(typed: LoopRequest<Context>): Promise<LoopResult> {
  const request = typed as LoopRequest<unknown>;
  requireCount("maxSteps", request.maxSteps, 1);
  requireCount("maxRepeats", request.maxRepeats, 2);
  const progress = request.resume ? restore(request.resume.state) : beginWith(messagesOf(request));
  const tools = byName(request.tools);
  const loop = { request, tools, rules: checkedRules(request.rules ?? [], tools), progress };

  const stop = await run(request.name ?? "tool loop", async () => {
    const stop = await drive(loop);
    if (stop.status === "max_steps" || stop.status === "loop") throw new LimitReached(stop.reason, stop.status);
    return stop;
  }).catch((error): Stop => {
    const reason = messageOf(error);
    if (error instanceof LimitReached) return { status: error.status, reason };
    return { status: request.signal?.aborted ? "aborted" : "failed", reason, error };
  });

  const waiting = progress.pending.map((call, index) =>
    stop.status === "paused" && index === 0
      ? { ...notDone(call, "paused", WAITING), approval: stop.approval }
      : notDone(call, "skipped", `Not run: ${"reason" in stop ? stop.reason : "an earlier call waits for approval"}`),
  );
  // Providers refuse a history in which a call has no result.
  for (const outcome of waiting) record(progress, outcome, await present(outcome, {}));
  return {
    ...stop,
    done: progress.calls.filter((call) => call.ok),
    notDone: progress.calls.filter((call) => !call.ok),
    messages: progress.messages,
    steps: progress.step,
  };
}

async function drive(loop: Loop): Promise<Stop> {
  const { request, progress } = loop;
  const { maxSteps = 10 } = request;
  for (;;) {
    if (progress.pending.length) {
      const stop = (await handlePending(loop)) ?? (await reflect(loop));
      if (stop) return stop;
    }
    if (progress.step >= maxSteps) return { status: "max_steps", reason: `No answer after ${maxSteps} steps` };
    const stop = await takeStep(loop);
    if (stop) return stop;
  }
}

async function takeStep({ request, tools, progress }: Loop): Promise<Stop | undefined> {
  const { model, system, settings, signal } = request;
  progress.offered = [...((await request.offer?.(viewOf(progress))) ?? tools.keys())];
  const offered = progress.offered.map((name) => {
    const tool = tools.get(name);
    if (!tool) throw new TypeError(`offer() named ${name}, which is not among the tools`);
    return { name, description: tool.description, schema: tool.jsonSchema };
  });

  const reply = await askModel({ model, system, settings, signal, tools: offered, messages: progress.messages });
  progress.step++;
  if (reply.ending === "malformed") {
    // None of its calls may run, and no provider takes them back as history.
    const complaint = reply.complaint ?? "it was malformed";
    const content = `The provider discarded your last reply, and nothing in it was run: ${complaint}\nTry again, with a tool on offer and arguments that match its schema.`;
    progress.messages.push({ role: "user", content });
    return undefined;
  }
  progress.messages.push(...reply.messages);
  progress.pending = reply.calls;

  if (reply.ending === "refusal") return { status: "refusal", reason: reply.text || "The provider withheld the reply" };
  if (reply.ending === "truncated") return { status: "truncated", reason: "The reply was cut off at the token limit" };
  return reply.calls.length ? undefined : { status: "completed", text: reply.text };
}

/** One at a time and in order, so that nothing overtakes a call that waits for approval. */
async function handlePending(loop: Loop): Promise<Stop | undefined> {
  const { request, progress } = loop;
  const { maxRepeats = 3 } = request;
  for (let call = progress.pending[0]; call; call = progress.pending[0]) {
    request.signal?.throwIfAborted();
    const outcome = await handle(loop, call);
    progress.awaiting = undefined;
    if (!outcome.ok && outcome.approval) {
      progress.awaiting = outcome.approval.id;
      return { status: "paused", approval: outcome.approval, state: save(progress) };
    }

    progress.pending.shift();
    let reply = await present(outcome, {});
    try {
      reply = await present(outcome, request);
    } finally {
      record(progress, outcome, reply);
    }
    orThrow(outcome);
    if (endsInCycle(progress.calls, maxRepeats)) {
      return { status: "loop", reason: `The same calls gave the same results ${maxRepeats} times` };
    }
  }
}

async function handle({ request, tools, rules, progress }: Loop, call: ProposedCall): Promise<CallOutcome> {
  const availableTools = progress.offered.filter((name) => tools.has(name));
  const tool = availableTools.includes(call.name) ? tools.get(call.name) : undefined;
  if (!tool) {
    const message = `No tool named ${JSON.stringify(call.name)} is on offer`;
    return { ...notDone(call, "unknown_tool", message), availableTools };
  }
  const { context, ledger, audit, signal, resume } = request;
  const approve: Policy<unknown>["approve"] = (approval) =>
    resume && approval.id === progress.awaiting ? resume.approved : request.approve?.(approval);
  const { messages, calls } = progress;
  const forbid = either(forbiddenBy(rules, { messages, runStart: messages.length, since: calls }), request.forbid);
  return tool.propose(call, { context, ledger, audit, signal, approve, forbid });
}

async function reflect({ request, progress }: Loop): Promise<Stop | undefined> {
  const { note, stop } = (await request.reflect?.(viewOf(progress))) ?? {};
  if (stop) return { status: "stopped", reason: stop };
  if (note) progress.messages.push({ role: "user", content: note });
}

const viewOf = ({ step, calls, messages }: Progress): StepView => ({
  step,
  calls: [...calls],
  messages: [...messages],
});

const notDone = (call: ProposedCall, status: CallNotDone["status"], message: string): CallNotDone => ({
  ok: false,
  status,
  message,
  tool: call.name,
  callId: call.id,
  arguments: parseArguments(call.arguments) ?? call.arguments,
});

function record({ calls, messages }: Progress, outcome: CallOutcome, reply: unknown): void {
  const output = outputOf(reply, outcome.ok);
  calls.push(outcome);
  messages.push({
    role: "tool",
    content: [{ type: "tool-result", toolCallId: outcome.callId, toolName: outcome.tool, output }],
  });
}
