import { type Exchange, QUERY, type Step, whole } from "./exchange.ts";

const gemini = (request: object, parts: object[], candidate = {}, usage = {}): Step => ({
  path: "/v1beta/models/gemini-2.5-flash:generateContent",
  request: { contents: [{ role: "user", parts: [{ text: "Find my order" }] }], ...request },
  reply: {
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP", ...candidate }],
    modelVersion: "gemini-2.5-flash",
    usageMetadata: { promptTokenCount: 100, ...usage },
  },
});

const declared = (parameters: object) => ({ tools: [{ functionDeclarations: [{ name: "find", parameters }] }] });

export const GEMINI: Record<string, Exchange> = {
  "Gemini's tool prompt, thoughts, sound and grounding": whole(
    gemini(
      {},
      [{ text: "Done." }],
      { groundingMetadata: { webSearchQueries: ["a", "b"] } },
      {
        toolUsePromptTokenCount: 900,
        thoughtsTokenCount: 100,
        promptTokensDetails: [{ modality: "AUDIO", tokenCount: 100 }],
      },
    ),
    { input: 1000, output: 100, cost: (900 * 0.3 + 100 + 250) / 1e6 + 0.035 },
  ),
  "enums in Gemini's dialect": whole(
    gemini(
      declared({
        type: "OBJECT",
        properties: {
          room: { type: "INTEGER", enum: ["101"] },
          view: { type: "STRING", nullable: true, enum: ["sea"] },
        },
      }),
      [{ functionCall: { name: "find", args: { room: 101, view: null } } }],
    ),
    { calls: ["find unknown"], kinds: [] },
  ),
  "a function of Gemini's computer": whole(
    gemini({ tools: [...declared(QUERY).tools, { computerUse: {} }] }, [
      { functionCall: { name: "click_at", args: {} } },
    ]),
    { kinds: [] },
  ),
  "a call that Gemini could not form": whole(
    gemini(declared(QUERY), [], {
      finishReason: "MALFORMED_FUNCTION_CALL",
      finishMessage: "Malformed function call: print(default_api.find(q=))",
    }),
    { calls: ["find invalid_arguments"], status: "failed" },
  ),
  "the same, with no word of the call": whole(
    gemini(declared(QUERY), [], { finishReason: "MALFORMED_FUNCTION_CALL" }),
    { kinds: ["parse_failure"], status: "failed" },
  ),
  "an escalation": whole(gemini({}, [], { finishReason: "ESCALATION" }), { kinds: ["refusal"] }),
  "a missing thought signature": whole(gemini({}, [], { finishReason: "MISSING_THOUGHT_SIGNATURE" }), {
    kinds: ["provider_error"],
  }),
};
