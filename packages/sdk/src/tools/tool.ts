import { isObject } from "@toolglass/core/json";
import { observeCall } from "../spans/observe-call.ts";
import type { ToolCallOptions, ToolOptions, ToolRecord } from "../types.ts";
import { startTool } from "./tool-span.ts";

/** Frameworks pass the model's arguments first, and then their own context, which is not ours to send. */
function argumentsOf(given: unknown[]): unknown {
  const [first = {}] = given;
  return given.length <= 1 || isObject(first) ? first : given.filter((item) => !isObject(item));
}

/**
 * Gives `fn` back with a span around each call. Its types, `this`, and sync, async or generator nature stay.
 *
 * @example const refund = tool("refund_order", refundOrder, { schema: RefundArgs, sideEffect: true });
 */
export function tool<Fn extends (...args: never[]) => unknown>(name: string, fn: Fn, options?: ToolOptions): Fn {
  const unchecked = { ...options, schema: undefined };
  return new Proxy(fn, {
    apply(target, self, given) {
      const args = argumentsOf(given);
      // A schema describes one value, not a list of parameters.
      const call = startTool({
        name,
        arguments: args,
        options: given.length > 1 && args !== given[0] ? unchecked : options,
      });
      if (!call) return Reflect.apply(target, self, given);
      return observeCall(call.scope(), () => Reflect.apply(target, self, given), call);
    },
  });
}

/**
 * Records one call, for a dispatcher that also refuses, pauses or replays calls. It returns or throws what `work` does.
 *
 * @example toolCall({ name, callId, arguments: text }, (record) => record.verdict({ outcome: "blocked", reason }));
 */
export function toolCall<Result>(options: ToolCallOptions, work: (record: ToolRecord) => Result): Result {
  const { name, callId, arguments: given } = options;
  const argumentText = typeof given === "string" ? given : undefined;
  const call = startTool({ name, callId, arguments: given, argumentText, options });
  if (!call) return work({ verdict() {}, replayed() {} });
  const record: ToolRecord = {
    verdict(verdict) {
      call.verdict = verdict;
    },
    replayed() {
      call.replayed = true;
    },
  };
  return observeCall(call.scope(), () => work(record), call);
}
