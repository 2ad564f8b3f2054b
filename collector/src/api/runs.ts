import { runCountRoute, runOtlpRoute, runRoute, runsRoute, spanRoute } from "@toolglass/core/api/runs";
import type { Collector } from "../collector.ts";
import type { Router } from "./router.ts";

export function serveRuns(router: Router, { runSearch, runs }: Collector): void {
  router.serve(runsRoute, (search) => runSearch.list(search));
  router.serve(runCountRoute, (search) => runSearch.count(search));
  router.serve(runRoute, (input) => runs.read("detail", input));
  router.serve(spanRoute, (input) => runs.read("span", input));
  router.serve(runOtlpRoute, (input) => runs.read("otlp", input));
}
