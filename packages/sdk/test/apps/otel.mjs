import { DiagConsoleLogger, DiagLogLevel, diag, trace } from "@opentelemetry/api";
import { NodeSDK } from "@opentelemetry/sdk-node";
import { run, spanProcessor, tool } from "@toolglass/sdk";
import OpenAI from "openai";

diag.setLogger(new DiagConsoleLogger(), DiagLogLevel.ERROR);

const seen = [];
const vendor = { onStart() {}, onEnd: (span) => seen.push(span), async forceFlush() {}, async shutdown() {} };
const spanProcessors = process.argv[2] === "plug-in" ? [vendor, spanProcessor()] : [vendor];
const sdk = new NodeSDK({ serviceName: "shop", spanProcessors, metricReaders: [], logRecordProcessors: [] });
sdk.start();

const tracer = trace.getTracer("shop");
const openai = new OpenAI({ baseURL: `${process.env.MODEL_URL}/v1`, apiKey: "secret-header" });
const attributes = { "db.system.name": "postgresql", "db.query.text": "SELECT 'private'" };
const lookUp = tool("look_up", () => tracer.startSpan("query", { attributes }).end());

const traceId = await tracer.startActiveSpan("GET /", async (span) => {
  await run("job", () => openai.chat.completions.create({ model: "m", messages: [] }).then(() => lookUp()));
  span.end();
  return span.spanContext().traceId;
});
await sdk.shutdown();

const parentOf = (span) => seen.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
const exported = seen.map((span) => (span.parentSpanContext ? `${span.name} in ${parentOf(span)?.name}` : span.name));
console.log(JSON.stringify({ traceId, exported }));
