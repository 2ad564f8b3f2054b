import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
  status: number;
}

/** A local stand-in for a webhook, Slack and PagerDuty. `statuses` sets what a path answers. */
export async function startInbox() {
  const received: Received[] = [];
  const statuses = new Map<string, number>();
  const server = createServer(async (request, reply) => {
    const path = request.url ?? "";
    const status = statuses.get(path) ?? 202;
    received.push({ path, headers: request.headers, body: await json(request).catch(() => undefined), status });
    reply.writeHead(status, { location: "/elsewhere" }).end(`No luck at ${path}`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received,
    statuses,
    /** The bodies that a path has accepted. */
    taken: (path: string) => received.filter((one) => one.path === path && one.status < 300).map(({ body }) => body),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type Inbox = Awaited<ReturnType<typeof startInbox>>;
