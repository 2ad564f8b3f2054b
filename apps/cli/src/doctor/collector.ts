import { ApiError } from "@toolglass/core/api/client";
import { collectorUrl, explained, readHealth, request } from "../connection.ts";
import { counted } from "../terminal/format.ts";
import { type Diagnosis, failed, ok, warning } from "./diagnosis.ts";

export async function checkHealth(): Promise<Diagnosis> {
  const { status, pending } = await readHealth();
  const waiting = pending > 0 ? `, with ${counted(pending, "item")} still to analyse` : "";
  return (status === "ok" ? ok : warning)(`Toolglass answers at ${collectorUrl()}: ${status}${waiting}`);
}

/** An export of no spans, which stores nothing. */
const EMPTY = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };

export async function needsIngestKey(): Promise<boolean> {
  return (await fetch(`${collectorUrl()}/v1/traces`, EMPTY)).status === 401;
}

export async function checkIngest(): Promise<Diagnosis> {
  const reply = await request("/v1/traces", "ingest", EMPTY);
  if (reply.ok) return ok("It accepts OTLP over HTTP");
  if (reply.status !== 401)
    return failed(`It refuses spans with HTTP ${reply.status}: ${(await reply.text()).slice(0, 200)}`);
  const { message } = explained(new ApiError(401, ""), "ingest") as Error;
  return failed(
    message,
    "Apps need the same key: the SDK reads that variable, and exporters send it as a bearer token.",
  );
}
