import type { Collector } from "../collector.ts";
import { serveAdmin } from "./admin.ts";
import { serveAlerts } from "./alerts.ts";
import { serveDashboards } from "./dashboards.ts";
import { serveLifecycle } from "./lifecycle.ts";
import { serveProblems } from "./problems.ts";
import type { Router } from "./router.ts";
import { serveRuns } from "./runs.ts";
import { serveSchemas } from "./schemas.ts";
import { serveSummaries } from "./summaries.ts";

/** Every group of routes under `/api/v1`. */
export const ROUTE_GROUPS: ((router: Router, collector: Collector) => void)[] = [
  serveSummaries,
  serveRuns,
  serveSchemas,
  serveProblems,
  serveAlerts,
  serveDashboards,
  serveAdmin,
  serveLifecycle,
];
