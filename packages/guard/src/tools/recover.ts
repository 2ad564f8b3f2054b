import { LRUCache } from "lru-cache";
import { toJsonText } from "../json.ts";
import type { CallDone, Definition, Policy } from "./types.ts";

const MAX_STALE_RESULTS = 1000;

type Substitute = Pick<CallDone<unknown>, "status" | "result" | "ageMs">;

/** What a failed read can give instead: its fallback's result, else its own last good one. */
export function recoveryFor({ fallback, stale }: Definition) {
  const results = stale && new LRUCache<string, { result: unknown; at: number }>({ max: MAX_STALE_RESULTS });
  return {
    remember(args: unknown, context: unknown, result: unknown): void {
      if (stale) results?.set(stale.key(args, context), { result, at: performance.now() });
    },

    async substitute(callId: string, proposed: unknown, args: unknown, policy: Policy<unknown>) {
      const other = await fallback?.propose({ id: `${callId}:fallback`, arguments: toJsonText(proposed) }, policy);
      if (other?.ok) {
        const status = other.status === "stale" ? "stale" : "fallback";
        return { status, result: other.result, ageMs: other.ageMs } satisfies Substitute;
      }
      const last = stale && results?.get(stale.key(args, policy.context));
      const ageMs = last ? Math.round(performance.now() - last.at) : 0;
      return last && ageMs <= stale.maxAgeMs ? ({ status: "stale", result: last.result, ageMs } as const) : undefined;
    },
  };
}
