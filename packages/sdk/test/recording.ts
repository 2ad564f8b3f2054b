import type { Script } from "@toolglass/demo/model/script";
import { startScriptedModel } from "@toolglass/demo/model/server";
import OpenAI from "openai";
import { afterAll, beforeEach } from "vitest";
import { flush, init } from "../src/index.ts";
import { startSink } from "./sink.ts";

/** The SDK in this process, between a scripted model and a sink. Each test starts with default options and no spans. */
export async function startRecording() {
  const sink = await startSink();
  let script: Script = () => ({});
  const model = await startScriptedModel((request) => script(request));
  const reset = () => init({ url: sink.url, content: "calls", redact: [], beforeSend() {} });
  reset();

  beforeEach(async () => {
    await flush(10_000);
    Object.assign(sink, { spans: [], text: "", answer: undefined });
    reset();
  });
  afterAll(() => Promise.all([sink.close(), model.close()]));

  return {
    sink,
    model,
    openai: new OpenAI({ baseURL: `${model.url}/v1`, apiKey: "secret-header" }),
    /** The model gives these replies in turn, or follows a script. */
    replies(...replies: [Script] | Awaited<ReturnType<Script>>[]) {
      const [first] = replies;
      script = typeof first === "function" ? first : () => replies.shift() as never;
    },
    async spans() {
      await flush(10_000);
      return sink.spans;
    },
  };
}
