import type { Violation } from "@toolglass/core/facts";
import { type Json, parseJson } from "@toolglass/core/json";
import { NOT_JSON } from "@toolglass/core/outcomes";
import { undeclaredKeys } from "@toolglass/schemas/undeclared";
import { validate } from "@toolglass/schemas/validate";
import { type Contract, contractOf, wholeValue } from "../schema/contract.ts";
import type { Definition } from "./types.ts";

const EXTRA_KEY = "additionalProperties";

export type Screening =
  | { status: "invalid_arguments"; violations: Violation[] }
  | { status: "denied"; message: string }
  | { status: "allowed"; args: unknown; extraKeys: string[]; needsApproval: boolean };

/** Empty text is how many models call a tool that takes nothing. */
export const parseArguments = (text: string): Json | undefined => (text.trim() ? parseJson(text) : {});

/** The checks that change nothing: valid arguments, authorisation, and whether a person must confirm. */
export async function screen(tool: Definition, proposed: Json | undefined, context: unknown): Promise<Screening> {
  if (proposed === undefined) {
    return { status: "invalid_arguments", violations: wholeValue(NOT_JSON, "The arguments are not valid JSON") };
  }
  const contract = contractOf(tool.schema);
  // A copy, since plain JSON Schema hands back the very value, and the tool may change it.
  const checked = await contract.check(structuredClone(proposed));
  const extra = extraKeysIn(proposed, contract);
  const violations = [...(checked.ok ? [] : checked.violations), ...(tool.extraKeys === "report" ? [] : extra)];
  if (!checked.ok || violations.length) return { status: "invalid_arguments", violations: distinct(violations) };

  const args = checked.value;
  const permission = tool.authorize ? await tool.authorize(args, context) : true;
  if (permission !== true) {
    return { status: "denied", message: (typeof permission === "string" && permission) || "This call is not allowed" };
  }

  const { confirm = Boolean(tool.sideEffect) } = tool;
  const needsApproval = (typeof confirm === "function" ? await confirm(args, context) : confirm) !== false;
  return { status: "allowed", args, needsApproval, extraKeys: extra.map(({ pointer, path }) => pointer ?? path) };
}

/** The closed schema also finds a key that belongs to another branch of a union, which zod would drop. */
function extraKeysIn(value: Json, { json, closed }: Contract): Violation[] {
  const misplaced = validate(closed, value)?.filter(({ keyword }) => keyword === EXTRA_KEY) ?? [];
  return distinct([...undeclaredKeys(json, value).map((key) => ({ ...key, keyword: EXTRA_KEY })), ...misplaced]);
}

const distinct = (violations: Violation[]) => [
  ...new Map(violations.map((violation) => [`${violation.keyword} ${violation.pointer}`, violation])).values(),
];
