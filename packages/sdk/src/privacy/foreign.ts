import type { Content } from "../types.ts";

const NAMES_A_THING = /(?:^|[._])(?:name|id|type|kind|model|provider|system|method|route|version|reasons?)$/;
const COUNTS = /token|status_code|port$/i;
const HOLDS_CONTENT = /message|prompt|completion|content|input|output|header|param|arg|body|metadata|propert/i;
const CONVENTIONAL = /^(?:gen_ai|ai|llm|openinference|traceloop|langsmith|mastra|tool|mcp|http|db|rpc|server|error)\./;
const ALWAYS =
  /^(?:ai\.(?:operationId|response\.finishReason)|server\.address|(?:session|user)\.id|toolglass\.(?:team|project|key_id|account|action|outcome|mode\.\w+|schema\.(?:id|version)))$/;

/**
 * Whether an attribute of the app's own span, or of other instrumentation's, may be sent. A prompt can stand under any
 * key, so this lists what is safe: names, ids and counts, and under `none` only those that a convention defines.
 */
export function mayForward(key: string, value: unknown, content: Content): boolean {
  if (content === "all" || ALWAYS.test(key)) return true;
  if (content === "none" && !CONVENTIONAL.test(key)) return false;
  return (typeof value === "number" && COUNTS.test(key)) || (NAMES_A_THING.test(key) && !HOLDS_CONTENT.test(key));
}
