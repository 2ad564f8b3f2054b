import { comparableText } from "../json.ts";
import type { CallOutcome } from "../tools/types.ts";

const LONGEST_CYCLE = 4;

/** A replay or a stale result tells the model nothing new, so it counts as the same call again. */
const signatureOf = (call: CallOutcome) =>
  comparableText([call.tool, call.arguments, call.ok ? call.result : call.message]);

/** Whether the calls end in one call, or a cycle of a few, made `times` over with the same arguments and results. */
export function endsInCycle(calls: readonly CallOutcome[], times: number): boolean {
  if (calls.length < times) return false;
  const recent = calls.slice(-times * LONGEST_CYCLE).map(signatureOf);
  for (let length = 1; length <= LONGEST_CYCLE && length * times <= recent.length; length++) {
    const tail = recent.slice(-length * times);
    if (tail.every((signature, index) => signature === tail[index % length])) return true;
  }
  return false;
}
