import type { Violation } from "@toolglass/core/facts";
import { type Json, parseJson } from "@toolglass/core/json";
import { NOT_JSON } from "@toolglass/core/outcomes";
import { undeclaredKeys } from "@toolglass/schemas/undeclared";
import { contractOf, wholeValue } from "../schema/contract.ts";
import type { Definition } from "./types.ts";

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
  const extra = undeclaredKeys(contract.json, proposed);
  const refused = tool.extraKeys === "report" ? [] : extra.map((key) => ({ ...key, keyword: "additionalProperties" }));
  // A copy, since plain JSON Schema hands back the very value, and the tool may change it.
  const checked = await contract.check(structuredClone(proposed));
  if (!checked.ok || refused.length) {
    return { status: "invalid_arguments", violations: [...(checked.ok ? [] : checked.violations), ...refused] };
  }

  const args = checked.value;
  const permission = tool.authorize ? await tool.authorize(args, context) : true;
  if (permission !== true) {
    return { status: "denied", message: (typeof permission === "string" && permission) || "This call is not allowed" };
  }

  const { confirm = Boolean(tool.sideEffect) } = tool;
  const needsApproval = (typeof confirm === "function" ? await confirm(args, context) : confirm) !== false;
  return { status: "allowed", args, needsApproval, extraKeys: extra.map(({ pointer, path }) => pointer ?? path) };
}
