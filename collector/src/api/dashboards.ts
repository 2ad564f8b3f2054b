import { dashboardJsonSchema, dashboardSchemaRoute, dashboardsRoute } from "@toolglass/core/api/dashboards";
import type { Collector } from "../collector.ts";
import { loadDashboards } from "../dashboards/load.ts";
import type { Router } from "./router.ts";

export function serveDashboards(router: Router, { settings }: Collector): void {
  router.serve(dashboardsRoute, () => loadDashboards(settings.dashboardsDir));
  router.serve(dashboardSchemaRoute, async () => dashboardJsonSchema());
}
