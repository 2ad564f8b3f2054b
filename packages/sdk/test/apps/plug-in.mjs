import { NodeSDK } from "@opentelemetry/sdk-node";
import { spanProcessor } from "@toolglass/sdk";

// With a provider in place, Anthropic's client traces its own calls, and so does the AI SDK when asked to.
new NodeSDK({ spanProcessors: [spanProcessor()], metricReaders: [], logRecordProcessors: [] }).start();
