import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const plain = (value: any): any => value.arrayValue?.values.map(plain) ?? Object.values(value)[0];
const recordOf = (attributes: any[]) => Object.fromEntries(attributes.map(({ key, value }) => [key, plain(value)]));

export interface SeenSpan {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  status: { code?: number; message?: string };
  attributes: Record<string, any>;
  resource: Record<string, any>;
}

/** Stands where Toolglass would, for tests of exactly what leaves the process. */
export async function startSink(port = 0) {
  const sink = {
    url: "",
    spans: [] as SeenSpan[],
    /** Every byte that was received, unzipped. */
    text: "",
    authorization: undefined as string | undefined,
    /** Set to answer in another way than by taking the spans. */
    answer: undefined as ((response: ServerResponse) => void) | undefined,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  const server = createServer(async (request, response) => {
    if (sink.answer) return sink.answer(response);
    const text = gunzipSync(await buffer(request)).toString();
    sink.text += text;
    sink.authorization = request.headers.authorization;
    for (const { resource, scopeSpans } of JSON.parse(text).resourceSpans) {
      for (const span of scopeSpans[0].spans) {
        sink.spans.push({ ...span, attributes: recordOf(span.attributes), resource: recordOf(resource.attributes) });
      }
    }
    response.end("{}");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  sink.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return sink;
}

export const tracesOf = (spans: SeenSpan[]) => new Set(spans.map(({ traceId }) => traceId)).size;
export const jsonOf = (span: SeenSpan | undefined, key: string) => JSON.parse(span?.attributes[key] ?? "null");
