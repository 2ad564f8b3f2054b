import { replayCasesRoute } from "@toolglass/core/api/replay";
import { runNextRoute, runPartRoute } from "@toolglass/core/api/run-part";
import { runCountRoute, runExistsRoute, runOtlpRoute, runRoute, runsRoute, spanRoute } from "@toolglass/core/api/runs";
import { readReplayCases } from "../../query/replay-cases.ts";
import { runExists } from "../../query/run-exists.ts";
import { type RunReader, traceIdOf } from "../../query/runs/reader.ts";
import type { RunSearch } from "../../query/runs/search.ts";
import type { Database } from "../../store/database.ts";
import { type Router, streamOf } from "../router.ts";

interface Parts {
  db: Database;
  runSearch: RunSearch;
  runs: RunReader;
}

export function serveRuns(router: Router, { db, runSearch, runs }: Parts): void {
  router.serve(runsRoute, (search) => runSearch.list(search));
  router.serve(runCountRoute, (search) => runSearch.count(search));
  router.serve(runRoute, (input) => runs.read("detail", input));
  router.serve(runExistsRoute, async ({ traceId }) => ({ exists: await runExists(db, traceIdOf(traceId)) }));
  router.serve(runPartRoute, (input) => runs.read("part", input));
  router.serve(runNextRoute, (input) => runs.read("next", input));
  router.serve(spanRoute, (input) => runs.read("span", input));
  router.serve(replayCasesRoute, (input) => readReplayCases({ runSearch, runs }, input));
  const answers = { content: { "application/json": { schema: runOtlpRoute.output } } };
  router.serveAs(runOtlpRoute, answers, async ({ traceId }, c, caller) => {
    const pieces = await runs.otlp(traceId);
    await router.audit(caller, "export", `Exported the run ${traceIdOf(traceId)} as OTLP`);
    return c.body(streamOf(pieces), 200, { "content-type": "application/json" });
  });
}
