import { reanalysisRoute, reanalyzeRoute, statusRoute } from "@toolglass/core/api/admin";
import type { Counter } from "prom-client";
import type { Collector } from "../collector.ts";
import { metrics } from "../metrics.ts";
import { diskUse } from "../store/disk-use.ts";
import { STORAGE_FORMAT } from "../store/migrate.ts";
import { VERSION } from "../version.ts";
import type { Router } from "./router.ts";

const countsOf = async (counter: Counter) =>
  (await counter.get()).values.map(({ labels, value }) => ({ reason: String(labels.reason), count: value }));

export function serveAdmin(router: Router, collector: Collector): void {
  const { db, reanalyser, config } = collector;
  router.serve(reanalyzeRoute, () => reanalyser.start());
  router.serve(reanalysisRoute, () => reanalyser.progress);
  router.serve(statusRoute, async () => ({
    version: VERSION,
    startedAt: collector.startedAt,
    store: db.isExclusive ? ("embedded" as const) : db.cluster ? ("cluster" as const) : ("server" as const),
    storageFormat: STORAGE_FORMAT,
    pending: collector.pending,
    grpcPort: collector.grpcPort,
    ...(await diskUse(db)),
    retention: { days: config.retention.days ?? null, contentDays: config.retention.contentDays ?? null },
    storedRecords: (await countsOf(metrics.storedRecords))[0]?.count ?? 0,
    refusals: await countsOf(metrics.refusedRequests),
    drops: await countsOf(metrics.droppedRecords),
  }));
}
