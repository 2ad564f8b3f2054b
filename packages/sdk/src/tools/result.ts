import type { Json } from "@toolglass/core/json";
import { saysError } from "@toolglass/core/result-errors";
import { MAX_VALUE_LENGTH, type Privacy } from "../privacy/privacy.ts";

/** A result that is sent whole is left to Toolglass to judge, since there users can change the rules for a tool. */
export function resultAsSent(result: Json | undefined, privacy: Privacy): { text?: string; hidesError: boolean } {
  const text = privacy.value(result);
  const isWhole = text !== undefined && text.length <= MAX_VALUE_LENGTH;
  return { text, hidesError: !isWhole && result !== undefined && saysError(result) };
}
