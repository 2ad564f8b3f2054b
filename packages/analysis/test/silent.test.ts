import type { Message, ToolResult } from "@toolglass/core/facts";
import { describe, expect, test } from "vitest";
import { retriesOf } from "../src/totals.ts";
import {
  answered,
  BY_ORDER,
  failing,
  kindsOf,
  proposed,
  type Story,
  story,
  toolsOf,
  user,
  verdictOf,
} from "./story.ts";

const A = { order: "A" };
const LOOKUP = { id: "a", name: "lookup", arguments: A };
const WRITTEN = 'refund(order="A")';

const judges = (cases: [string, Story, string][]) =>
  test.for(cases)("%s", ([, told, verdict]) => expect(verdictOf(told.run())).toBe(verdict));

describe("a call written as text", () => {
  judges([
    ["fails the run that it ends", story().says(WRITTEN), "failed call_as_text"],
    ["is rescued by the real call", story().says(WRITTEN).calls("refund").says(), "recovered call_as_text"],
    ["and not by another tool's", story().says(WRITTEN).calls("lookup").says(), "degraded call_as_text"],
    ["is none when it repeats a call", story().calls("refund").says(WRITTEN), "ok"],
    [
      "or one of an earlier turn",
      story().says(WRITTEN, { input: [proposed({ ...LOOKUP, name: "refund" }), answered("a")] }),
      "ok",
    ],
    ["is none when the framework ran it", story().says(WRITTEN).runs("refund", { arguments: A }).says(), "ok"],
    ["is none beside a real call", story().model({ reply: { ...proposed(LOOKUP), text: WRITTEN } }), "ok"],
    ["is none when no tool is on offer", story().says(WRITTEN, { tools: undefined }), "ok"],
    [
      "may be judged by the sender",
      story().model({ verdict: { outcome: "call_as_text", reason: "refund" } }),
      "failed call_as_text",
    ],
  ]);

  test("costs no more among thousands of real calls", () => {
    const told = story();
    for (let index = 0; index < 4000; index++)
      told.calls("refund", { order: `A${index}` }).says(`refund(order="${index % 2 ? "A0" : `A${index + 1}`}")`);
    const began = process.cpuUsage();
    const { modelCalls } = told.run();
    expect(process.cpuUsage(began).user / 1000).toBeLessThan(2500);
    expect(modelCalls.filter(({ outcome }) => outcome === "call_as_text")).toHaveLength(2000);
  });

  test("is one problem for a model, names its tool, wastes the reply and is retried", () => {
    const run = story().says(WRITTEN).says('lookup(order="A")').calls("refund").run();
    expect(run.findings).toMatchObject([
      { subject: "gpt-4o-mini", message: expect.stringContaining("refund"), wastedUsd: run.modelCalls[0].costUsd },
      { problem: run.findings[0].problem, rescued: false },
    ]);
    expect([run.toolCalls.length, retriesOf(run)]).toEqual([1, 2]);
  });
});

describe("an empty reply", () => {
  const spoke = () =>
    story()
      .model({ reply: { ...proposed(LOOKUP), text: "It is on its way." } })
      .runs("lookup");
  judges([
    ["after a result", story().calls("lookup").says(" \n"), "failed empty_reply"],
    [
      "with reasoning alone",
      story().says("", { reply: { role: "assistant", hasReasoning: true } }),
      "failed empty_reply",
    ],
    ["is rescued by a good one", story().says("").says(), "recovered empty_reply"],
    ["is none when it has no parts", story().says("", { reply: { role: "assistant" } }), "ok"],
    ["is none with an image", story().says("", { reply: { role: "assistant", text: "", hasMedia: true } }), "ok"],
    ["is none when it was cut", story().says("", { finish: "length" }), "failed truncated"],
    ["is none after an answer beside a call", spoke().says(""), "ok"],
    ["unless the user has asked since", spoke().says("", { input: [user("And B?")] }), "failed empty_reply"],
    ["is a structured reply's parse failure", story().says("", { output: { schema: {} } }), "failed parse_failure"],
    ["may be judged by the sender", story().model({ verdict: { outcome: "empty_reply" } }), "failed empty_reply"],
  ]);
});

describe("an unfinished run", () => {
  const cutShort = () => story().calls("lookup", { order: "B" }).asks([LOOKUP]);
  judges([
    ["ended on a call that never ran", cutShort().root(), "failed unfinished"],
    ["not while it goes on", cutShort(), "ok"],
    ["not when the tool never has spans", story().calls("refund").asks([LOOKUP]).root(), "ok"],
    ["not at a pause", cutShort().add({ kind: "other" }, failing("", "GraphInterrupt")).root(), "ok"],
    ["not when its caller gave up", cutShort().root(failing("", "AbortError")), "ok"],
    ["not when the model went on", cutShort().says().root(), "ok"],
  ]);

  test("leaves the headline to the error that ended it", () => {
    expect(cutShort().root().run().headline).toBe("lookup: The run ended before this call ran");
    expect(cutShort().root(failing("Too many turns")).run().headline).toMatch(/Too many turns/);
  });
});

describe("a broken history", () => {
  const refused = (input: Message[], type = "400", sawMore = false) =>
    story().model({ input, sawMore }, failing("no", type));
  const cut = [user("Hi"), proposed(LOOKUP), user("Well?")];
  const [BROKEN, REFUSED] = ["failed provider_error broken_history", "failed provider_error"];
  judges([
    ["a call with no result", refused(cut), BROKEN],
    ["a result with no call", refused([answered("a"), user("Well?")], "openai.UnprocessableEntityError"), BROKEN],
    ["not a whole one", refused([user("Hi"), proposed(LOOKUP), answered("a")]), REFUSED],
    ["not under another status", refused(cut, "500"), REFUSED],
    ["not when the provider holds more", refused([answered("a"), user("Well?")], "400", true), REFUSED],
    ["not when only new results are sent", refused([answered("a")]), REFUSED],
    ["not when the request went through", story().says("Hi", { input: cut }), "ok"],
  ]);

  test("names the tool of a lost call from the run, and takes the newest part of a history for no loss", () => {
    const after = (fact: object) => story().asks([LOOKUP]).model(fact, failing("no", "400")).run().findings[1]?.subject;
    expect(after({ input: [user("Hi"), answered("a")] })).toBe("lookup");
    expect(after({ verdict: { outcome: "broken_history", reason: "result a" } })).toBe("lookup");
    expect(after({ input: [answered("a"), user("Well?")] })).toBeUndefined();
  });

  test("has the tool as its subject", () => expect(refused(cut).run().findings[1].subject).toBe("lookup"));
});

describe("an invalid result", () => {
  const hits = { type: "object", properties: { hits: { type: "integer" } }, required: ["hits"] };
  const returning = (result: ToolResult, outputSchema: object = hits) =>
    story()
      .asks([LOOKUP], { tools: toolsOf({ name: "lookup", schema: BY_ORDER, outputSchema }) })
      .runs("lookup", { result })
      .says();
  judges([
    ["as JSON text", returning({ content: '{"hits":"many"}' }), "ok invalid_result"],
    ["as structured content", returning({ content: "Many", structured: {} }), "ok invalid_result"],
    ["not its rendering", returning({ content: "{'hits': 3}" }), "ok"],
    ["not its text, beside good structured content", returning({ content: "[3]", structured: { hits: 3 } }), "ok"],
    [
      "not a value that FastMCP wraps",
      returning({ content: "[3]" }, { type: "object", properties: { result: {} } }),
      "ok",
    ],
    ["not a masked value", returning({ content: '{"hits":"[redacted:card]"}' }), "ok"],
    ["not an error", returning({ content: '{"error":"down"}' }), "degraded tool_error"],
  ]);
});

test("a kind that is off for a service leaves no finding, status or waste there", () => {
  const told = story().says("").calls("lookup").asks([LOOKUP]).root();
  const off = (service: string) => told.run({ findingsOff: new Map([[service, ["empty_reply", "unfinished"]]]) });
  expect(["shop", "*", "other"].map((service) => verdictOf(off(service)))).toEqual([
    "ok",
    "ok",
    "failed empty_reply unfinished",
  ]);
  expect(off("shop").modelCalls[0].outcome).toBe("ok");
});

test("a model that tells of each call it made is held against the latest first, so a long run stays quick", () => {
  let reads = 0;
  const told = story();
  for (let number = 0; number < 200; number++) {
    const sent = {
      get order() {
        reads++;
        return number;
      },
    };
    told.calls("note", sent, "fine").says(`I called note(order=${number})`, { tools: toolsOf({ name: "note" }) });
  }
  expect(kindsOf(told.run())).not.toContain("call_as_text");
  expect(reads).toBeLessThan(200 * 30);
});
