import { TOOLGLASS } from "@toolglass/core/attributes";
import { harmless } from "./harmless.ts";
import { startTwin } from "./otel/twin.ts";
import { settings } from "./settings.ts";
import { observeCall } from "./spans/observe-call.ts";
import { here, scopeUnder } from "./spans/scope.ts";
import { Span } from "./spans/span.ts";
import type { Attributes, RunOptions } from "./types.ts";

function labelsOf({ sessionId, userId, team, project, keyId, account }: RunOptions): Attributes {
  const labels = Object.entries({
    "gen_ai.conversation.id": sessionId,
    "user.id": userId,
    [TOOLGLASS.team]: team,
    [TOOLGLASS.project]: project,
    [TOOLGLASS.keyId]: keyId,
    [TOOLGLASS.account]: account,
  });
  return Object.fromEntries(labels.flatMap(([key, value]) => (value == null ? [] : [[key, String(value)]])));
}

/**
 * Makes everything that `work` does one run, and returns or throws what `work` does.
 *
 * @example await run("support", () => answer(question), { sessionId, userId });
 */
export function run<Result>(name: string, work: () => Result, options?: RunOptions): Result {
  const current = settings();
  if (!current) return work();
  const place = here();
  const twin = harmless(() => startTwin(name));
  const labels = { ...place.labels, ...labelsOf(options ?? {}) };
  const span = new Span(current, name, { parent: place.parent, labels }, twin?.ids);
  span.describe = () => ({ "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": current.privacy.text(name) });
  const scope = scopeUnder(span, twin && { host: twin.span });
  const end = () => {
    twin?.end(span);
    span.end();
  };
  return observeCall(scope, twin ? () => twin.activate(work) : work, {
    returned: end,
    threw(error) {
      span.fail(error);
      end();
    },
  });
}

/** The id of the run that this code is part of. `/run?id=ID` opens it in Toolglass. */
export function currentTraceId(): string | undefined {
  return here().parent?.traceId;
}
