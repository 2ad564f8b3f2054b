import type { Violation } from "@toolglass/core/facts";
import type { Json, JsonObject } from "@toolglass/core/json";
import { isObscured } from "@toolglass/core/marks";
import { placeOf } from "@toolglass/core/pointer";
import { closed } from "@toolglass/schemas/strict";
import { validate, whyUnenforceable } from "@toolglass/schemas/validate";
import { toJsonText } from "../json.ts";
import type { Issue, Schema, StandardIssue, StandardSchema } from "./types.ts";

const MAX_ISSUES = 20;

export type Checked = { ok: true; value: unknown } | { ok: false; violations: Violation[] };

/** The app's own schema, which has the last word whatever the provider was sent. */
export interface Contract {
  json: JsonObject;
  /** The same, taking no undeclared keys. */
  closed: JsonObject;
  check(value: Json): Promise<Checked>;
}

const contracts = new WeakMap<Schema, Contract>();

export function contractOf(schema: Schema): Contract {
  const standard = schema["~standard"];
  const contract = contracts.get(schema) ?? (standard ? standardContract(standard) : jsonContract(schema));
  contracts.set(schema, contract);
  return contract;
}

export const wholeValue = (keyword: string, message: string): Violation[] => [{ path: "", keyword, message }];

export const issuesOf = (violations: Violation[]): Issue[] =>
  violations.slice(0, MAX_ISSUES).map(({ pointer, path, keyword, message }) => ({
    field: pointer ?? path,
    kind: keyword,
    message: message ?? keyword,
  }));

export const describeIssues = (issues: Issue[]): string =>
  issues.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join("; ");

const copyOf = (schema: object): JsonObject => JSON.parse(JSON.stringify(schema));

function standardContract(standard: StandardSchema["~standard"]): Contract {
  if (!standard.jsonSchema) {
    throw new TypeError("This schema gives no JSON Schema. Use zod 4.2 or later, or plain JSON Schema");
  }
  const json = copyOf(standard.jsonSchema.input({ target: "draft-2020-12" }));
  return {
    json,
    closed: closed(json),
    async check(value) {
      const result = await standard.validate(value);
      if (!result.issues) return { ok: true, value: result.value };
      const known = validate(json, value) ?? [];
      const violations = result.issues.slice(0, MAX_ISSUES).flatMap((issue) => explain(issue, known));
      return { ok: false, violations: [...new Set(violations)] };
    },
  };
}

/** A library's issue under the JSON Schema keyword that it stands for, so that all stacks are counted alike. */
function explain({ message, path = [] }: StandardIssue, known: Violation[]): Violation[] {
  const place = placeOf(path.map((part) => (typeof part === "object" ? part.key : part)));
  const { pointer } = place;
  const same = known.find((violation) => violation.pointer === pointer);
  if (same) return [{ ...same, message }];
  const deeper = known.filter((violation) => violation.pointer?.startsWith(`${pointer}/`));
  if (deeper.length) return deeper;
  return [{ ...place, keyword: "refinement", message }];
}

/** The shared validator lets pass what it cannot judge, which suits telemetry. Here that must be a refusal. */
function jsonContract(schema: object): Contract {
  const json = copyOf(schema);
  const fault = whyUnenforceable(json);
  if (fault) throw new TypeError(`This JSON Schema cannot be enforced: ${fault}`);
  return {
    json,
    closed: closed(json),
    async check(value) {
      const violations = isObscured(toJsonText(value))
        ? wholeValue("unchecked", "holds a placeholder for masked or cut text")
        : (validate(json, value) ?? wholeValue("unchecked", "is too large to check"));
      return violations.length ? { ok: false, violations } : { ok: true, value };
    },
  };
}
