import { TOOLGLASS } from "@toolglass/core/attributes";
import type { Json } from "@toolglass/core/json";
import { checkText, checkValue } from "../checks.ts";
import { jsonSchemaOf } from "../schema.ts";
import { type Settings, settings } from "../settings.ts";
import { observeCall } from "../spans/observe-call.ts";
import { here, scopeUnder } from "../spans/scope.ts";
import { snapshot } from "../spans/snapshot.ts";
import { Span } from "../spans/span.ts";
import type { Action, AttemptVerdict, Attributes, DecisionOptions, DecisionRecord } from "../types.ts";
import { Attempts } from "./attempts.ts";
import { judged, verdictAttributes } from "./verdict.ts";

const UNRECORDED: DecisionRecord = { semanticFailure() {}, verdict() {}, mode() {}, action() {} };

function record<Result>(current: Settings, options: DecisionOptions, work: (record: DecisionRecord) => Result): Result {
  const { privacy } = current;
  const span = new Span(current, `decision ${options.schemaId}`, here());
  const attempts = new Attempts(options);
  let action: Action | undefined;
  // Where no model call is seen, the decision is its own attempt, and what `work` returns is the reply.
  let ownVerdict: AttemptVerdict | undefined;
  let reply: Json | undefined;

  function ownAttempt(): Attributes {
    const schema = jsonSchemaOf(options.schema);
    const isText = typeof reply === "string" && /^(object|array)$/.test(String(schema?.type));
    const check = isText ? checkText(schema, String(reply)) : checkValue(schema, reply);
    const isChecked = ownVerdict !== undefined || (schema !== undefined && reply !== undefined);
    const content = privacy.value(reply);
    return {
      ...verdictAttributes(ownVerdict, privacy),
      [TOOLGLASS.violations]: isChecked ? privacy.violations([judged(check, ownVerdict)]) : undefined,
      "gen_ai.output.messages": content && JSON.stringify([{ role: "assistant", parts: [{ type: "text", content }] }]),
    };
  }

  span.describe = () => ({
    [TOOLGLASS.schemaId]: options.schemaId,
    [TOOLGLASS.schemaVersion]: options.version?.toString(),
    [TOOLGLASS.schemaJson]: privacy.schema(jsonSchemaOf(options.schema)),
    [TOOLGLASS.modeRequested]: attempts.modes.requested,
    [TOOLGLASS.modeActual]: attempts.latest?.actualMode ?? attempts.modes.actual,
    [TOOLGLASS.action]: action,
    ...(!attempts.latest && ownAttempt()),
  });

  function verdict(given: AttemptVerdict) {
    if (attempts.latest) attempts.latest.verdict = given;
    else ownVerdict = given;
  }
  const recorder: DecisionRecord = {
    verdict,
    semanticFailure: (reason) => verdict({ outcome: "semantic_failure", reason }),
    mode({ requested = attempts.modes.requested, actual }) {
      attempts.modes = { requested, actual };
    },
    action(given) {
      action = given;
    },
  };

  function end() {
    attempts.release();
    span.end();
  }
  return observeCall(scopeUnder(span, { attempts }), () => work(recorder), {
    returned(value) {
      const copy = snapshot(attempts.latest ? undefined : value);
      reply = copy.value;
      span.bytes += copy.bytes;
      end();
    },
    threw(error) {
      span.fail(error);
      // Toolglass tells this from the message, which it does not always get.
      if (error instanceof SyntaxError) ownVerdict ??= { outcome: "parse_failure", reason: error.message };
      end();
    },
  });
}

/**
 * Records one request for structured output. The model calls that `work` makes are its attempts, and are checked
 * against `schema`. It returns or throws what `work` does.
 *
 * @example const ticket = await decision({ schemaId: "ticket", version: "3", schema: Ticket }, () => triage(text));
 */
export function decision<Result>(options: DecisionOptions, work: (record: DecisionRecord) => Result): Result {
  const current = settings();
  return current ? record(current, options, work) : work(UNRECORDED);
}
