import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { decide } from "../src/index.ts";
import { CLIENTS, calls, json, OUTAGE, RATE_LIMITED, scripted } from "./support.ts";

const Ticket = z.object({ priority: z.enum(["low", "high"]), confidence: z.number().min(0).max(1) });
const good = { priority: "high", confidence: 0.9 };
const task = { schemaId: "ticket", version: "3", schema: Ticket, prompt: "The site is down" };
const outcomes = (decision: any) => decision.attempts.map(({ outcome }: any) => outcome);
const path = (decision: any) => decision.attempts.map(({ model, mode }: any) => `${model} ${mode}`);

describe.each(CLIENTS)("on %s", (client, id) => {
  it("asks in strict mode, and still holds the reply to the app's bounds", async () => {
    const server = await scripted([json({ priority: "urgent", confidence: 7 }), json(good)]);
    const decision = await decide({ ...task, model: server[client](id), risk: "high" });

    expect(decision).toMatchObject({ ok: true, action: "returned", value: good, mode: "strict", downgrade: null });
    expect(server.requests[0]?.output?.schema).toHaveProperty("properties.priority");
    const [, earlier, feedback] = server.requests[1]?.messages ?? [];
    expect(earlier).toMatchObject({ role: "assistant", text: '{"priority":"urgent","confidence":7}' });
    expect(JSON.parse(feedback?.text.split("\n")[1] ?? "").issues).toEqual([
      { field: "/priority", kind: "enum", message: expect.stringContaining('"low"') },
      { field: "/confidence", kind: "maximum", message: expect.any(String) },
    ]);
  });

  it("forces a tool, and retries a reply that does not call it", async () => {
    const server = await scripted([{ text: "High, I think" }, calls(["ticket", good])]);
    const decision = await decide({ ...task, model: server[client](id), mode: "tool" });
    expect(decision).toMatchObject({ ok: true, value: good, mode: "tool", downgrade: null });
    expect(outcomes(decision)).toEqual(["parse_failure", "ok"]);
    expect(server.requests[0]?.toolChoice).toEqual({ name: "ticket" });
  });

  it("never retries a refusal, nor takes it to another model", async () => {
    const server = await scripted([{ refusal: "I cannot help" }]);
    const decision = await decide({ ...task, model: server[client](id), fallbacks: [server.chat("gpt-4o")] });
    expect(decision).toMatchObject({ ok: false, action: "rejected", refusal: { kind: "refusal" } });
    expect(server.requests).toHaveLength(1);
  });

  it("does not accept a cut-off reply that happens to be valid", async () => {
    const server = await scripted([{ ...json(good), cutOff: true }]);
    const decision = await decide({ ...task, model: server[client](id) });
    expect(outcomes(decision)).toEqual(["truncated", "truncated", "truncated"]);
    expect(decision).not.toHaveProperty("value");
  });

  it("streams drafts, then checks the whole", async () => {
    const server = await scripted([json({ priority: "urgent", confidence: 1 }), json(good)]);
    const onDraft = vi.fn();
    const decision = await decide({ ...task, model: server[client](id), onDraft });
    expect(decision).toMatchObject({ ok: true, value: good });
    expect(onDraft).toHaveBeenCalledWith({ priority: "urgent", confidence: 1 }, 1);
    expect(onDraft).toHaveBeenLastCalledWith(good, 2);
    expect(onDraft.mock.calls[0]?.[0]).not.toHaveProperty("confidence");
  });

  it("stops a stream when aborted, and acts on nothing", async () => {
    const server = await scripted([{ ...json(good), chunkDelayMs: 20 }]);
    const controller = new AbortController();
    const [act, review] = [vi.fn(), vi.fn()];
    const onDraft = () => controller.abort();
    const decision = decide({ ...task, model: server[client](id), signal: controller.signal, onDraft, act, review });
    await expect(decision).rejects.toMatchObject({ name: "AbortError" });
    expect([act.mock.calls, review.mock.calls, server.requests.length]).toEqual([[], [], 1]);
  });

  it("takes a broken stream to the fallback", async () => {
    const server = await scripted([{ ...json(good), breakAfter: client === "responses" ? 6 : 2 }, json(good)]);
    const fallbacks = [server.chat("gpt-4o")];
    const decision = await decide({ ...task, model: server[client](id), fallbacks, onDraft() {} });
    expect(outcomes(decision)).toEqual(["provider_error", "ok"]);
  });
});

describe("the ladder", () => {
  const answer = ({ toolChoice }: any) => (toolChoice.name ? calls([toolChoice.name, good]) : json(good));

  it.each([
    ["low", "llama3 tool"],
    ["medium", "gpt-5 strict"],
    ["high", "gpt-5 strict"],
  ] as const)("at %s risk, a primary without strict mode leads to %s", async (risk, rung) => {
    const server = await scripted(answer);
    const models = { model: server.compatible("llama3"), fallbacks: [server.chat("gpt-5")] };
    expect(path(await decide({ ...task, ...models, risk }))).toEqual([rung]);
  });

  it("refuses a high-risk decision that no model can take in strict mode, without asking", async () => {
    const server = await scripted(answer);
    const schema = Ticket.partial();
    const decision = await decide({ ...task, schema, model: server.chat("gpt-5"), risk: "high" });
    expect(decision).toMatchObject({
      refusal: { kind: "no_capable_model", message: expect.stringContaining("/priority required") },
    });
    expect(server.requests).toEqual([]);
  });

  it("says why it downgraded", async () => {
    const server = await scripted(answer);
    const decision = await decide({ ...task, schema: Ticket.partial(), model: server.chat("gpt-5") });
    expect(decision).toMatchObject({ mode: "tool", downgrade: expect.stringContaining("/priority required") });
  });

  it("steps down when the provider refuses a mode, unless the risk is high", async () => {
    const server = await scripted(({ output, tools }) =>
      output?.schema || tools.length ? { error: { status: 400 } } : json(good),
    );
    const request = { ...task, model: server.chat("gpt-5") };
    expect(path(await decide(request))).toEqual(["gpt-5 strict", "gpt-5 tool", "gpt-5 json"]);
    expect(server.requests[2]?.messages[0]?.text).toContain('"enum":["low","high"]');
    expect(await decide({ ...request, risk: "high" })).toMatchObject({ attempts: [{ mode: "strict" }], ok: false });
  });

  it("goes from the primary to the fallback to the review queue", async () => {
    const server = await scripted(({ model }) => (model === "gpt-5" ? OUTAGE : { text: "no idea" }));
    const review = vi.fn();
    const models = { model: server.chat("gpt-5"), fallbacks: [server.gemini("gemini-2.5-pro")] };
    const decision = await decide({ ...task, ...models, retries: 1, review });
    expect(outcomes(decision)).toEqual(["provider_error", "parse_failure", "parse_failure"]);
    expect(decision.action).toBe("queued");
    expect(review.mock.calls).toMatchObject([
      [{ schemaId: "ticket", version: "3", refusal: { kind: "parse_failure" } }],
    ]);
  });

  it("counts the client's retries of a rate limit apart", async () => {
    const server = await scripted([RATE_LIMITED, RATE_LIMITED, json(good)]);
    const decision = await decide({ ...task, model: server.chat("gpt-5"), retries: 0 });
    expect(decision.attempts).toMatchObject([{ outcome: "ok", clientRetries: 2 }]);
  });

  it("takes the user's capabilities first", async () => {
    const server = await scripted(answer);
    const capabilities = [{ model: /^qwen/, modes: ["strict"] }] as const;
    expect(path(await decide({ ...task, model: server.chat("qwen3"), capabilities }))).toEqual(["qwen3 strict"]);
  });

  it("does not call it strict when the client would leave the schema out", async () => {
    const server = await scripted(answer);
    expect(path(await decide({ ...task, model: server.compatible("gpt-5") }))).toEqual(["gpt-5 tool"]);
  });

  it("keeps a tagged union and bounds in strict mode", async () => {
    const step = z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("refund"), cents: z.int().positive() }),
      z.object({ kind: z.literal("none") }),
    ]);
    const server = await scripted([json({ step: { kind: "refund", cents: 0 } }), json({ step: { kind: "none" } })]);
    const model = server.anthropic("claude-opus-4-6");
    const decision = await decide({ ...task, schema: z.object({ step }), model, risk: "high" });
    expect(decision.attempts).toMatchObject([{ issues: [{ field: "/step/cents" }] }, { outcome: "ok" }]);
    expect(JSON.stringify(server.requests[0]?.output)).not.toMatch(/"oneOf"|"exclusiveMinimum"/);
  });
});

describe("the layers", () => {
  it("finds the JSON in prose, unless the risk is high", async () => {
    const server = await scripted([{ text: `Sure:\n\`\`\`json\n${JSON.stringify(good)}\n\`\`\`` }]);
    const request = { ...task, model: server.chat("gpt-5"), retries: 0 };
    expect(outcomes(await decide(request))).toEqual(["ok"]);
    expect(outcomes(await decide({ ...request, risk: "high" }))).toEqual(["parse_failure"]);
  });

  it("applies refinements and transforms that JSON Schema cannot state", async () => {
    const day = z.string().transform((text) => new Date(text));
    const schema = z.object({ day: day.refine(async (date) => date.getUTCDay() === 1, "must be a Monday") });
    const server = await scripted([json({ day: "2027-01-05" }), json({ day: "2027-01-04" })]);
    const decision = await decide({ ...task, schema, model: server.chat("gpt-5") });
    expect(decision.attempts[0]?.issues).toEqual([{ field: "/day", kind: "refinement", message: "must be a Monday" }]);
    expect(decision).toMatchObject({ value: { day: new Date("2027-01-04") } });
  });

  it.each([
    [{ checks: [async () => ({ reject: "no" })] }, "rejected", "semantic_failure"],
    [{ checks: [() => undefined, () => ({ review: "no" })] }, "queued", "semantic_failure"],
    [{ unsure: () => "no" }, "queued", "unsure"],
  ])("never asks again after a business failure (%#)", async (options, action, kind) => {
    const server = await scripted([json(good)]);
    const [act, review] = [vi.fn(), vi.fn()];
    const models = { model: server.chat("gpt-5"), fallbacks: [server.chat("gpt-4o")] };
    const decision = await decide({ ...task, ...models, ...options, act, review });
    expect(decision).toMatchObject({ ok: false, action, refusal: { kind, message: "no" } });
    expect(review.mock.calls).toMatchObject(action === "queued" ? [[{ candidate: good }]] : []);
    expect([server.requests.length, act.mock.calls]).toEqual([1, []]);
  });

  it.each([true, false, "too high", null])("does not read %s from a check as a pass", async (verdict) => {
    const server = await scripted([json(good)]);
    const decision = decide({ ...task, model: server.chat("gpt-5"), checks: [() => verdict as any] });
    await expect(decision).rejects.toThrow("A check must return");
  });

  it("does not let plain JSON Schema pass what it cannot check", async () => {
    const schema = { type: "object", properties: { role: { enum: ["user"] } }, required: ["role"] };
    const server = await scripted([json({ role: "admin [redacted]" }), json({ role: "user" })]);
    const model = server.chat("gpt-5");
    expect(outcomes(await decide({ ...task, schema, model }))).toEqual(["schema_failure", "ok"]);
    await expect(decide({ ...task, schema: { pattern: "^(?!admin)" }, model })).rejects.toThrow("cannot be enforced");
  });

  it.each([{ risk: "HIGH" }, { retries: Number.NaN }, { mode: "auto" }])("refuses the setting %o", async (setting) => {
    const server = await scripted([json(good)]);
    await expect(decide({ ...task, model: server.chat("gpt-5"), ...(setting as any) })).rejects.toThrow(RangeError);
  });
});
