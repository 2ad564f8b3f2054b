import { hash } from "node:crypto";
import type { Violation } from "@toolglass/core/facts";
import { cut } from "@toolglass/core/marks";
import type { FindingKind } from "@toolglass/core/outcomes";
import { LRUCache } from "lru-cache";
import type { Finding, ToolCall } from "../run.ts";
import { costOfProposing } from "../waste.ts";

const MESSAGE_LENGTH = 300;

const VARYING: [RegExp, string][] = [
  [/\[redacted:\w+:\w+\]/g, "<redacted>"],
  [/\bhttps?:\/\/[^\s"']+/g, "<url>"],
  [/[\w.+-]{1,64}@[\w-]+\.[\w.-]+/g, "<email>"],
  [/\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?|\b\d\d?\/\d\d?\/\d{2,4}\b/g, "<date>"],
  [/\b\d+(?:[.,]\d+)*(?=(?:ms|s|[kKMG]?B)\b)/g, "<n>"],
  [/#?\b(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[A-Za-z])[A-Za-z\d][\w-]{3,}/g, "<id>"],
  [/#?\d+(?:[.,]\d+)*/g, "<n>"],
  [/\s+/g, " "],
];

const masked = (text: string) => VARYING.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text);

const causes = new LRUCache<string, string>({
  max: 5000,
  memoMethod: (text) => masked(text).trim().slice(0, 160).toWellFormed(),
});

/** A message with its ids, numbers and dates masked, so that like failures share it. */
export const causeOf = (message: string): string => causes.memo(message.slice(0, MESSAGE_LENGTH));

/** The first field that broke, and how. The values that the model sent are left out. */
export function causeOfViolations(violations: readonly Violation[]): string | undefined {
  return violations.map(({ path, keyword }) => `${path} ${keyword}`.trim()).sort()[0];
}

const problemIds = new LRUCache<string, string>({
  max: 5000,
  memoMethod: (key) => hash("sha256", key).slice(0, 16),
});

type Details = Pick<Finding, "span" | "time"> &
  Partial<Pick<Finding, "cause" | "model" | "version" | "call" | "wastedUsd">>;

export function finding(kind: FindingKind, name: string, message: string, details: Details): Finding {
  const subject = cut(name, 200);
  const { span, time, cause = causeOf(message), model = "", version = "", call, wastedUsd = 0 } = details;
  const problem = problemIds.memo(`${kind}\n${subject}\n${cause}`);
  return {
    kind,
    subject,
    message: cut(message, MESSAGE_LENGTH),
    cause,
    problem,
    span,
    time,
    model,
    version,
    call,
    wastedUsd,
  };
}

export function callFinding(
  kind: FindingKind,
  call: ToolCall,
  message: string,
  more?: Partial<Details> & { subject?: string },
): Finding {
  return finding(kind, more?.subject ?? call.name, message, {
    span: call.span,
    time: call.time,
    model: call.turn?.model,
    version: call.schema?.version,
    call,
    cause: more?.cause,
    wastedUsd: more?.wastedUsd ?? (call.failed ? costOfProposing(call) : 0),
  });
}
