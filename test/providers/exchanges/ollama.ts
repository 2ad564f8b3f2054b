import { type Exchange, find, user, whole } from "./exchange.ts";

export const OLLAMA: Record<string, Exchange> = {
  "Ollama's own API": whole(
    {
      path: "/api/chat",
      request: { model: "deepseek-r1", stream: false, messages: user, tools: [find] },
      reply: {
        model: "deepseek-r1",
        done: true,
        prompt_eval_count: 10,
        eval_count: 5,
        message: { role: "assistant", content: "", tool_calls: [{ function: { name: "find", arguments: { q: 7 } } }] },
      },
    },
    { calls: ["find invalid_arguments"], input: 10, cost: undefined },
  ),
};
