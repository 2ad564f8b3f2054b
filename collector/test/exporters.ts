import { Client, credentials, Metadata } from "@grpc/grpc-js";
import { BasicTracerProvider, SimpleSpanProcessor, type SpanExporter } from "@opentelemetry/sdk-trace-base";

/** Sends one failed tool span through a real exporter, and gives its trace id. */
export async function exportToolSpan(exporter: SpanExporter): Promise<string> {
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_book" };
  const span = provider.getTracer("test").startSpan("execute_tool find_book", { attributes });
  span.setStatus({ code: 2, message: "offline" }).end();
  await provider.forceFlush();
  await provider.shutdown();
  return span.spanContext().traceId;
}

interface GrpcOptions {
  service?: string;
  key?: string;
  gzip?: boolean;
  host?: string;
}

/** One `Export` call with a body as given. Resolves to its status. */
export function grpcExport(
  port: number,
  body: Buffer,
  { service = "trace.v1.TraceService", key, gzip, host }: GrpcOptions = {},
) {
  const options = {
    "grpc.default_compression_algorithm": gzip ? 2 : 0,
    ...(host && { "grpc.default_authority": host }),
  };
  const client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), options);
  const metadata = new Metadata();
  if (key) metadata.set("authorization", `Bearer ${key}`);
  const same = (bytes: Buffer) => bytes;
  return new Promise<{ code: number }>((resolve) => {
    client.makeUnaryRequest(`/opentelemetry.proto.collector.${service}/Export`, same, same, body, metadata, (error) => {
      client.close();
      resolve({ code: error?.code ?? 0 });
    });
  });
}
