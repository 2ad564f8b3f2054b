import { TOOLGLASS } from "@toolglass/core/attributes";
import type { Check } from "../checks.ts";
import type { Privacy } from "../privacy/privacy.ts";
import type { AttemptVerdict, Attributes } from "../types.ts";

/** The app's verdict goes before our own check: it may have repaired the reply, or know rules that JSON Schema lacks. */
export function judged(check: Check, verdict: AttemptVerdict | undefined): Check {
  if (verdict?.violations) return { ...check, violations: verdict.violations };
  return verdict?.outcome === "ok" ? { ...check, violations: [] } : check;
}

export const verdictAttributes = (verdict: AttemptVerdict | undefined, privacy: Privacy): Attributes => ({
  [TOOLGLASS.outcome]: verdict?.outcome,
  [TOOLGLASS.reason]: privacy.message(verdict?.reason),
});
