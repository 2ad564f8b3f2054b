// Never run: `tsc` fails here when a promise that the types make is broken.
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { decide, guardTool, type Model, runTools, toAiSdkTools } from "./index.ts";

declare const model: Model;

const Ticket = z.object({ priority: z.enum(["low", "high"]), tags: z.array(z.string()).default([]) });
type Ticket = z.output<typeof Ticket>;
const task = { schemaId: "ticket", model, prompt: "" };

const decision = await decide({
  ...task,
  schema: Ticket,
  checks: [(ticket) => void expectTypeOf(ticket).toEqualTypeOf<Ticket>()],
  act: async (ticket) => ticket.tags.length,
  onDraft(draft) {
    expectTypeOf(draft).not.toExtend<Ticket>();
    expectTypeOf(draft.priority).toEqualTypeOf<string | number | boolean | null | undefined>();
  },
});
// @ts-expect-error There is no value until `ok` has been checked.
decision.value;
if (decision.ok) expectTypeOf([decision.value, decision.result] as const).toEqualTypeOf<readonly [Ticket, number]>();

const Note = z.object({ text: z.string().nullish() });
await decide({ ...task, schema: Note, onDraft: (draft) => expectTypeOf(draft).not.toExtend<z.output<typeof Note>>() });

// @ts-expect-error A boolean could mean "passes" or "fails".
await decide({ ...task, schema: Ticket, checks: [(ticket) => ticket.priority === "low"] });

const untyped = await decide({ ...task, schema: { type: "object" } });
if (untyped.ok) expectTypeOf(untyped.value).toBeUnknown();

const schema = z.object({ order: z.string() });
const lookup = guardTool({ name: "lookup", schema, execute: ({ order }) => ({ order, at: new Date() }) });
const refund = guardTool({
  name: "refund",
  schema,
  authorize: (_, user: { id: string }) => user.id === "ada",
  sideEffect: { key: ({ order }, user) => `${user.id}/${order}` },
  execute: async () => ({ at: new Date() }),
});

const [read, written] = [await lookup.call({ order: "" }), await refund.call({ order: "" }, { context: { id: "" } })];
if (read.ok) expectTypeOf(read.result.at).toEqualTypeOf<Date>();
if (written.ok) expectTypeOf(written.result.at).toEqualTypeOf<string>();

await runTools({ model, prompt: "", tools: [lookup] });
await runTools({ model, prompt: "", tools: [lookup, refund], context: { id: "ada" } });
// @ts-expect-error The context that authorisation reads is missing.
await runTools({ model, prompt: "", tools: [lookup, refund] });
// @ts-expect-error The same.
toAiSdkTools([refund], {});
// @ts-expect-error The same.
await refund.call({ order: "" });
// @ts-expect-error A side effect needs a key.
guardTool({ name: "pay", schema, sideEffect: true, execute() {} });
// @ts-expect-error A side effect is never a fallback.
guardTool({ name: "read", schema, fallback: refund, execute: () => ({ at: "" }) });
guardTool({ name: "read", schema, fallback: lookup, execute: ({ order }) => ({ order, at: new Date() }) });
