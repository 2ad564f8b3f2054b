import { analyse } from "@toolglass/analysis/analyse";
import { factsOf } from "@toolglass/telemetry/dialects/index";
import { tracesOf } from "@toolglass/telemetry/traces";
import { afterAll, describe, expect, test } from "vitest";
import { piecesOfTranscript } from "../../apps/cli/src/files/transcript-spans.ts";
import { flush, init, observeFetch, run } from "../../packages/sdk/src/index.ts";
import { startSink } from "../../packages/sdk/test/sink.ts";
import { outcomesOf, runOf, Trace } from "../dialects/trace.ts";
import type { Step } from "./exchanges/exchange.ts";
import { EXCHANGES } from "./exchanges/index.ts";

// The same bodies must give the same answer, whichever way they reach Toolglass.

const sink = await startSink();
init({ url: sink.url });
afterAll(() => sink.close());

const analysed = (bodies: Uint8Array[]) =>
  analyse(
    tracesOf(bodies.map((body) => ({ signal: "traces", format: "json", body })))
      .flat()
      .map(factsOf),
  );

async function throughSdk(steps: Step[]) {
  sink.text = "";
  await run("app", async () => {
    for (const { path, request, reply, status } of steps) {
      const provider = observeFetch(async (..._: unknown[]) => Response.json(reply, { status }));
      await (
        await provider(`https://provider.invalid${path}`, { method: "POST", body: JSON.stringify(request) })
      ).text();
    }
  });
  await flush(10_000);
  return analysed(sink.text.split(/(?=\{"resourceSpans")/).map((text) => Buffer.from(text)));
}

/** An instrumentation that records both bodies, or the exception that Python's clients throw. */
const recordedAs = (marks: object, input: string, output: string) => (steps: Step[]) => {
  const trace = new Trace();
  for (const { request, reply, status } of steps) {
    const bodies = { [input]: JSON.stringify(request), [output]: status ? undefined : JSON.stringify(reply) };
    const printed = JSON.stringify(reply).replace(
      /"((?:\\.|[^"])*)"/g,
      (_, inner) => `'${inner.replaceAll('\\"', '"')}'`,
    );
    trace.add("chat", { ...marks, ...bodies }, { error: status ? `Error code: ${status} - ${printed}` : undefined });
  }
  trace.root();
  return runOf(trace);
};

function asTranscript(steps: Step[]) {
  const messages: object[] = [];
  for (const { request, reply } of steps) {
    const said = reply.choices?.[0].message ??
      reply.output?.message ??
      reply.output ?? { role: "assistant", content: reply.content };
    const [first, ...rest] = [said].flat();
    messages.push(
      ...(request.messages ?? request.input).slice(messages.length),
      { ...first, usage: reply.usage },
      ...rest,
    );
  }
  const pieces = piecesOfTranscript("log", { ...steps[0].request, messages } as any, {
    service: "app",
    at: Date.now(),
  });
  return analysed(Array.from(pieces, (piece: any) => Buffer.from(`{"resourceSpans":[${piece.bytes}]}`)));
}

const WAYS = {
  "the SDK": throughSdk,
  OpenInference: recordedAs({ "openinference.span.kind": "LLM" }, "input.value", "output.value"),
  Langfuse: recordedAs(
    { "langfuse.observation.type": "generation" },
    "langfuse.observation.input",
    "langfuse.observation.output",
  ),
  LangSmith: recordedAs({ "langsmith.span.kind": "llm" }, "gen_ai.prompt", "gen_ai.completion"),
  Logfire: recordedAs({}, "request_data", "response_data"),
  "a transcript": asTranscript,
};

function storyOf(found: any) {
  const total = (count: (call: any) => number) =>
    found.modelCalls.reduce((sum: number, call: any) => sum + count(call), 0);
  const cost = total((call) => call.costUsd);
  return {
    status: found.status,
    calls: outcomesOf(found),
    kinds: [...new Set(found.findings.map(({ kind }: any) => kind))].sort(),
    fields: found.toolCalls.flatMap(({ violations }: any) => violations.map(({ path }: any) => path)),
    gaps: found.gaps.map(({ name }: any) => name),
    input: total((call) => call.usage?.input ?? 0),
    output: total((call) => call.usage?.output ?? 0),
    cost: Number.isNaN(cost) ? undefined : cost,
  };
}

describe.each(Object.entries(EXCHANGES))("%s", (_, { steps, truth, needsWholeReply }) => {
  const ways = Object.entries(WAYS)
    .filter(([, read]) => !(needsWholeReply && read === asTranscript))
    // Logfire instruments only clients whose requests name the model so.
    .filter(([way]) => way !== "Logfire" || steps[0].request.model);
  const { cost } = truth as { cost?: number };

  test.each(ways)("by way of %s", async (_, read) => {
    expect(storyOf(await read(steps))).toMatchObject(cost ? { ...truth, cost: expect.closeTo(cost, 8) } : truth);
  });
});
