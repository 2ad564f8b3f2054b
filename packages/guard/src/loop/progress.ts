import { isObject, parseJson } from "@toolglass/core/json";
import type { ModelMessage } from "ai";
import { toJsonText } from "../json.ts";
import type { ProposedCall } from "../model.ts";
import type { CallOutcome } from "../tools/types.ts";

const FORMAT = "toolglass-pause-1";

/** All that a run needs to go on, in this process or another. */
export interface Progress {
  messages: ModelMessage[];
  step: number;
  offered: string[];
  /** Calls of the last reply that have no result yet. */
  pending: ProposedCall[];
  calls: CallOutcome[];
  /** The approval that the first pending call waits for. */
  awaiting?: string;
}

export const beginWith = (messages: ModelMessage[]): Progress => ({
  messages: [...messages],
  step: 0,
  offered: [],
  pending: [],
  calls: [],
});

/** The AI SDK takes a file's bytes as base64 too, and JSON would spell them out as an object. */
function bytesAsText(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  const bytes = original instanceof ArrayBuffer ? new Uint8Array(original) : original;
  return bytes instanceof Uint8Array ? Buffer.from(bytes).toString("base64") : value;
}

export const save = (progress: Progress): string =>
  JSON.stringify({ format: FORMAT, ...progress, calls: JSON.parse(toJsonText(progress.calls)) }, bytesAsText);

export function restore(state: string): Progress {
  const saved = parseJson(state);
  if (!isObject(saved) || saved.format !== FORMAT) throw new TypeError("resume.state is not the state of a paused run");
  return saved as unknown as Progress;
}
