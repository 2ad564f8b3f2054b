import { statusRoute } from "@toolglass/core/api/admin";
import { collectorUrl, connect, keyFor } from "../connection.ts";
import { checkHealth, checkIngest, checkStatus } from "../doctor/collector.ts";
import { type Diagnosis, failed } from "../doctor/diagnosis.ts";
import { checkEnvironment } from "../doctor/environment.ts";
import { checkTraffic } from "../doctor/traffic.ts";
import { exitWithFindings } from "../exit.ts";
import { type ScopeOptions, scopeOf } from "../options.ts";
import { type Line, report } from "../terminal/print.ts";

const LOOKS = { ok: ["✓", "green"], warning: ["!", "yellow"], failed: ["✗", "red"] } as const;

function linesOf({ status, message, fix }: Diagnosis): Line[] {
  const [mark, tone] = LOOKS[status];
  return [{ text: `${mark} ${message}`, tone }, ...(fix ? [`  ${fix}`] : [])];
}

const asFailure = (error: Error) => failed(error.message);

/** Follows a span's way: the collector, its door, the sender's settings, and what came in. */
export async function doctor(options: ScopeOptions): Promise<void> {
  const health = await checkHealth().catch(asFailure);
  const isUp = health.status !== "failed";
  // Without the read key, the check of traffic says so.
  const status = isUp
    ? await connect()
        .call(statusRoute, {})
        .catch(() => undefined)
    : undefined;
  const collector = {
    url: collectorUrl(),
    grpcPort: String(status?.grpcPort || 4317),
    needsKey: keyFor("ingest") !== undefined,
  };
  const checks = [
    health,
    isUp ? await checkIngest().catch(asFailure) : [],
    status ? checkStatus(status) : [],
    checkEnvironment(process.env, collector),
    isUp ? await checkTraffic(connect(), scopeOf(options)).catch(asFailure) : [],
  ].flat();
  report(options, { checks }, () => checks.flatMap(linesOf));
  exitWithFindings(checks.some(({ status }) => status === "failed"));
}
