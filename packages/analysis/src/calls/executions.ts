import type { SpanFact, ToolFact } from "@toolglass/core/facts";
import type { Execution } from "../run.ts";
import { filledIn, type Node } from "../tree.ts";

/** MCP clients often put the server's name before the tool's. */
const isSameName = (outer: string, inner: string) =>
  outer === inner || (outer.endsWith(inner) && /[_.:/-]$/.test(outer.slice(0, -inner.length)));

const isSameCall = (outer: ToolFact, inner: ToolFact) =>
  outer.callId && inner.callId
    ? outer.callId === inner.callId && isSameName(outer.name, inner.name)
    : isSameName(outer.name, inner.name);

function absorb(execution: Execution, { error }: SpanFact, fact: ToolFact): void {
  const handedOff = execution.fact.handedOff && fact.handedOff;
  execution.fact = { ...filledIn(execution.fact, fact), handedOff };
  if (fact.result?.isError && execution.fact.result)
    execution.fact.result = { ...execution.fact.result, isError: true };
  if (error && !execution.error?.message) execution.error = error;
}

/** One execution for each outermost tool span, by start. Two instrumentations that saw one call side by side are one. */
export function executionsOf(nodes: readonly Node[]): Execution[] {
  const executions: Execution[] = [];
  const nested: { span: SpanFact; fact: ToolFact; outer: SpanFact }[] = [];
  for (const { span, ancestry } of nodes) {
    const { fact } = span;
    if (fact.kind !== "tool") continue;
    const outer = ancestry.tool;
    const twin = fact.callId ? executions.at(-1) : undefined;
    if (outer?.fact.kind === "tool" && isSameCall(outer.fact, fact)) {
      nested.push({ span, fact, outer });
    } else if (twin && twin.fact.callId === fact.callId && twin.fact.name === fact.name && isTwin(twin.span, span)) {
      nested.push({ span, fact, outer: twin.span });
    } else {
      executions.push({ span, fact, error: span.error });
    }
  }
  if (nested.length === 0) return executions;

  const bySpan = new Map(executions.map((execution) => [execution.span, execution]));
  const outerOf = new Map(nested.map(({ span, outer }) => [span, outer]));
  const lastInside = new Map(nested.map(({ span, outer }) => [outer, span]));
  for (const { span, fact } of nested) {
    let top: SpanFact | undefined = span;
    // When a wrapper tried several times, only its last try has a say.
    for (let depth = 0; top && !bySpan.has(top) && depth < 16; depth++) {
      const above: SpanFact | undefined = outerOf.get(top);
      top = above && lastInside.get(above) === top ? above : undefined;
    }
    const execution = top && bySpan.get(top);
    if (execution) absorb(execution, span, fact);
  }
  return executions;
}

const isTwin = (first: SpanFact, second: SpanFact) => first.stack !== second.stack && second.start < first.end;
