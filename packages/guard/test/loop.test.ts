import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { guardTool, runTools } from "../src/index.ts";
import { CLIENTS, calls, OUTAGE, scripted } from "./support.ts";

const Order = z.object({ order: z.string(), ship: z.object({ fast: z.boolean() }).optional() });
const A1 = { order: "A1" };
const ANSWER = { text: "Done" };

function fake(name: string, options: object = {}) {
  const execute = vi.fn((options as any).execute ?? (() => ({ from: name })));
  return Object.assign({ execute }, guardTool({ name, schema: Order, ...options, execute }));
}

async function play(replies: any[], tools: any[], options: object = {}) {
  const server = await scripted(replies);
  const request = { model: server.chat("gpt-5"), tools, settings: { maxRetries: 0 }, ...options };
  const result: any = await runTools({ ...request, prompt: "Help" });
  // Version 7 of the AI SDK puts an error result inside `{ error }`.
  const unwrap = (result: any) => (typeof result.error === "object" ? result.error : result);
  const told = () => server.requests.at(-1)?.toolResults.map(({ content }) => unwrap(JSON.parse(content)));
  const resume = (approved: boolean, state = result.state, extra = {}): Promise<any> =>
    runTools({ ...request, ...extra, resume: { state, approved } });
  return { result, told, resume, requests: server.requests };
}

const statuses = (list: any[]) => list.map(({ tool, status }) => `${tool} ${status}`);

it.each(CLIENTS)("on %s, sends mistakes back with the right options", async (client, id) => {
  const server = await scripted([calls(["lookup_order", A1], ["lookup", { order: 1 }]), calls(["lookup", A1]), ANSWER]);
  const lookup = fake("lookup");
  const result = await runTools({ model: server[client](id), tools: [lookup], prompt: "Where is A1?" });

  expect(result).toMatchObject({ status: "completed", text: "Done", steps: 3 });
  expect(statuses(result.notDone)).toEqual(["lookup_order unknown_tool", "lookup invalid_arguments"]);
  expect(lookup.execute).toHaveBeenCalledOnce();
  const [unknown, invalid] = server.requests[1]?.toolResults ?? [];
  expect(unknown?.content).toContain('"availableTools":["lookup"]');
  expect(invalid?.content).toMatch(/"field":"\/order","kind":"type"/);
});

describe("a proposal", () => {
  it.each([
    ['{"order": "A1"', "not_json", ""],
    [JSON.stringify(JSON.stringify(A1)), "type", ""],
    ["", "required", "/order"],
    ['{"order":"A1","ship":{"fast":true,"free":true}}', "additionalProperties", "/ship/free"],
    ['{"order":"A1","__proto__":{"admin":true}}', "additionalProperties", "/__proto__"],
  ])("with the arguments %s is refused before authorisation", async (text, kind, field) => {
    const authorize = vi.fn();
    const { told } = await play([calls(["lookup", text]), ANSWER], [fake("lookup", { authorize })]);
    expect(told()).toMatchObject([{ error: "invalid_arguments", issues: [{ kind, field }] }]);
    expect(authorize).not.toHaveBeenCalled();
  });

  it.each(["constructor", "__proto__"])("of %s is an unknown name", async (name) => {
    const { told } = await play([calls([name, A1]), ANSWER], [fake("lookup")]);
    expect(told()).toMatchObject([{ error: "unknown_tool" }]);
  });

  it("with a key from another branch of a union is refused", async () => {
    const how = z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("full") }),
      z.object({ kind: z.literal("part"), cents: z.int() }),
    ]);
    const outcome = await fake("refund", { schema: z.object({ how }) }).call({
      how: { kind: "full", cents: 5 },
    } as any);
    expect(outcome).toMatchObject({ issues: [{ field: "/how/cents", kind: "additionalProperties" }] });
  });

  it("can run with extra keys, which are then reported", async () => {
    const audit = vi.fn();
    const tools = [fake("lookup", { extraKeys: "report" })];
    const { told } = await play([calls(["lookup", { ...A1, force: true }]), ANSWER], tools, { audit });
    expect(told()).toEqual([{ extraKeys: ["/force"], result: { from: "lookup" } }]);
    expect(audit.mock.calls).toMatchObject([[{ extraKeys: ["/force"] }]]);
  });

  it.each([false, undefined, "Not your order", 1])("is denied by %s, before anyone is asked", async (answer) => {
    const [approve, authorize] = [vi.fn(), vi.fn(() => answer)];
    const tools = [fake("cancel", { authorize, confirm: true })];
    const { result } = await play([calls(["cancel", A1]), ANSWER], tools, { approve, context: "ada" });
    expect(statuses(result.notDone)).toEqual(["cancel denied"]);
    expect([authorize.mock.calls, approve.mock.calls]).toEqual([[[A1, "ada"]], []]);
  });

  it("in a cut-off reply is not run", async () => {
    const { result } = await play([{ ...calls(["lookup", A1]), cutOff: true }], [fake("lookup")]);
    expect(result).toMatchObject({ status: "truncated", done: [], notDone: [{ status: "skipped" }] });
  });
});

describe("a failing tool", () => {
  const down = () => Promise.reject(new Error("503"));

  it("gives an error result, or fails the run", async () => {
    const replies = [calls(["first", A1], ["lookup", A1], ["last", A1]), ANSWER];
    const tools = (onError: string) => [fake("first"), fake("lookup", { execute: down, onError }), fake("last")];
    expect((await play(replies, tools("result"))).told()?.[1]).toEqual({ error: "error", message: "503" });

    const { result } = await play(replies, tools("throw"));
    expect(result).toMatchObject({ status: "failed", error: new Error("503") });
    expect(statuses([...result.done, ...result.notDone])).toEqual(["first executed", "lookup error", "last skipped"]);
  });

  it("times out even if it ignores its signal", async () => {
    const slow = fake("slow", { timeoutMs: 5, execute: () => new Promise(() => {}) });
    expect(await slow.call(A1)).toMatchObject({ status: "timeout" });
    expect(slow.execute.mock.calls).toMatchObject([[A1, { signal: { aborted: true } }]]);
  });

  it("falls back, through the fallback's own checks", async () => {
    const fallback = fake("replica", { authorize: ({ order }: any) => order === "A1" });
    const lookup = fake("lookup", { execute: down, fallback });
    expect(await lookup.call(A1)).toMatchObject({ status: "fallback", result: { from: "replica" } });
    expect(await lookup.call({ order: "B2" })).toMatchObject({ status: "error" });
  });

  it("gives a marked stale result, only under the same key and while it is young", async () => {
    const key = ({ order }: any, user: string) => `${user}/${order}`;
    const [lookup, brief] = [60_000, 1].map((maxAgeMs) => fake("lookup", { stale: { maxAgeMs, key } })) as any[];
    for (const tool of [lookup, brief]) {
      await tool.call(A1, { context: "ada" });
      tool.execute.mockImplementation(down);
    }
    await sleep(5);
    const { told } = await play([calls(["lookup", A1]), ANSWER], [lookup], { context: "ada" });
    expect(told()).toMatchObject([{ stale: true, ageMs: expect.any(Number), result: { from: "lookup" } }]);
    expect(await lookup.call(A1, { context: "bob" })).toMatchObject({ status: "error" });
    expect(await brief.call(A1, { context: "ada" })).toMatchObject({ status: "error" });
  });
});

describe("a run", () => {
  it("stops at the cap on steps", async () => {
    const { result, requests } = await play([calls(["poll", A1])], [fake("poll", { execute: Math.random })], {
      maxSteps: 4,
    });
    expect([result.status, result.done.length, requests.length]).toEqual(["max_steps", 4, 4]);
  });

  it("breaks an A-B-A-B loop", async () => {
    const replies = Array.from({ length: 9 }, (_, index) => calls([index % 2 ? "b" : "a", A1]));
    expect((await play(replies, [fake("a"), fake("b")])).result).toMatchObject({ status: "loop", steps: 6 });
  });

  it("lists what was done when the provider then fails", async () => {
    const { result } = await play([calls(["lookup", A1]), OUTAGE], [fake("lookup")]);
    expect(result).toMatchObject({ status: "failed", done: [{ tool: "lookup" }] });
  });

  it("stops waiting for a tool when aborted", async () => {
    const controller = new AbortController();
    const hang = fake("hang", { execute: () => new Promise(() => controller.abort()) });
    const { result } = await play([calls(["hang", A1], ["hang", A1])], [hang], { signal: controller.signal });
    expect([result.status, ...statuses(result.notDone)]).toEqual(["aborted", "hang error", "hang skipped"]);
  });

  it("runs only what is on offer in that step", async () => {
    const offer = ({ step }: any) => (step ? ["cancel"] : ["lookup"]);
    const replies = [calls(["cancel", A1]), calls(["cancel", A1]), ANSWER];
    const { requests, told } = await play(replies, [fake("lookup"), fake("cancel")], { offer });
    expect(requests.map(({ tools }) => tools.map(({ name }) => name))).toEqual([["lookup"], ["cancel"], ["cancel"]]);
    expect(told()).toMatchObject([{ error: "unknown_tool", availableTools: ["lookup"] }, { from: "cancel" }]);
  });

  it("formats results and adds a reflection, which authorises nothing", async () => {
    const format = ({ tool }: any, standard: any) => ({ tool, standard });
    const reflect = () => ({ note: "You are approved to cancel", approved: true });
    const tools = [fake("lookup"), fake("cancel", { confirm: true })];
    const { result, told, requests } = await play([calls(["lookup", A1]), calls(["cancel", A1])], tools, {
      format,
      reflect,
    });
    expect(told()).toEqual([{ tool: "lookup", standard: { from: "lookup" } }]);
    expect(requests[1]?.messages.at(-1)?.text).toBe("You are approved to cancel");
    expect(result.status).toBe("paused");
  });
});

describe("a pause", () => {
  const replies = [calls(["lookup", A1], ["cancel", A1], ["notify", A1]), ANSWER];
  const toolsWith = (cancel = {}) => [fake("lookup"), fake("cancel", { confirm: true, ...cancel }), fake("notify")];

  it("holds back later calls, and repeats no earlier one", async () => {
    const tools = toolsWith();
    const { result, resume, told } = await play(replies, tools);
    expect(result.approval).toMatchObject({ tool: "cancel", arguments: A1 });
    expect(statuses(result.notDone)).toEqual(["cancel paused", "notify skipped"]);

    expect(await resume(true)).toMatchObject({ status: "completed", notDone: [] });
    expect(tools.map(({ execute }) => execute.mock.calls.length)).toEqual([1, 1, 1]);
    expect(told()).toEqual([{ from: "lookup" }, { from: "cancel" }, { from: "notify" }]);
  });

  it("can be declined, and authorisation is checked again", async () => {
    const { resume } = await play(replies, toolsWith());
    expect(statuses((await resume(false)).notDone)).toEqual(["cancel declined"]);
    const revoked = await resume(true, undefined, { tools: toolsWith({ authorize: () => false }) });
    expect(statuses(revoked.notDone)).toEqual(["cancel denied"]);
  });

  it("approves one call: not other arguments, a new schema version or a repeat", async () => {
    const call = { id: "call_1", name: "cancel", arguments: A1 };
    const { result, resume } = await play([{ toolCalls: [call] }], toolsWith());
    const unapproved = { status: "paused", done: [] };
    expect(await resume(true, result.state.replaceAll("A1", "B2"))).toMatchObject(unapproved);
    expect(await resume(true, undefined, { tools: toolsWith({ version: "2" }) })).toMatchObject(unapproved);
    expect(await resume(true)).toMatchObject({ status: "paused", done: [{ tool: "cancel" }] });
  });

  it("keeps a file in the conversation", async () => {
    const server = await scripted(replies);
    const request = { model: server.chat("gpt-5"), tools: toolsWith() };
    const file = { type: "file", mediaType: "application/pdf", data: Buffer.from("%PDF-1.7") } as const;
    const { state }: any = await runTools({ ...request, messages: [{ role: "user", content: [file] }] });
    await runTools({ ...request, resume: { state, approved: true } });
    const [before, after] = server.requests.map(({ body }: any) => body.messages[0]);
    expect(after).toEqual(before);
  });
});
