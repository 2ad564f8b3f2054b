import { fileURLToPath } from "node:url";
import { DEFAULT_WORKSPACE } from "@toolglass/core/api/access";
import type { Settings } from "./base/settings.ts";
import type { Collector } from "./collector.ts";
import type { Access } from "./http/access.ts";
import { createApp } from "./http/app.ts";
import { Door } from "./http/door.ts";
import { Router } from "./http/router.ts";
import { serveAdmin } from "./http/routes/admin.ts";
import { serveAlerts } from "./http/routes/alerts.ts";
import { serveBackups } from "./http/routes/backups.ts";
import { serveDashboards } from "./http/routes/dashboards.ts";
import { serveDeletions } from "./http/routes/deletions.ts";
import { serveExports } from "./http/routes/exports.ts";
import { serveProblems } from "./http/routes/problems.ts";
import { servePrompts } from "./http/routes/prompts.ts";
import { serveReleases } from "./http/routes/releases.ts";
import { serveRules } from "./http/routes/rules.ts";
import { serveRuns } from "./http/routes/runs.ts";
import { serveSchemas } from "./http/routes/schemas.ts";
import { serveScores } from "./http/routes/scores.ts";
import { serveSessions } from "./http/routes/sessions.ts";
import { serveSignIn } from "./http/routes/sign-in.ts";
import { serveSql } from "./http/routes/sql.ts";
import { serveSummaries } from "./http/routes/summaries.ts";
import { serveTeam } from "./http/routes/team.ts";
import type { Workspaces } from "./workspaces.ts";

const DASHBOARD_DIR = fileURLToPath(new URL("../apps/dashboard/out", import.meta.url));

interface Process {
  workspaces: Workspaces;
  access: Access;
  settings: Settings;
  grpcPort: number | null;
}

/** Hands each group of routes the parts of one workspace that it needs. */
function apiOf(collector: Collector, { workspaces, access, settings, grpcPort }: Process): Router {
  const { db, cube, hourIndex, runSearch, runs, triage, recent, analyser, reanalyser, tombstones, sweeper } = collector;
  const { config, startedAt, mender, room, unused } = collector;
  const pending = () => collector.pending;
  const api = new Router(collector.auditLog);
  serveSignIn(api, access, settings);
  serveTeam(api, {
    access,
    directory: workspaces.directory,
    auditLog: collector.auditLog,
    owners: settings.provider?.admins ?? [],
    open: (name) => workspaces.use(name),
  });
  serveSummaries(api, { db, cube });
  serveRuns(api, { db, runSearch, runs });
  serveRules(api, { db, runSearch, runs }, collector.config.rules);
  serveSchemas(api, { db, cube, runSearch, runs });
  serveReleases(api, { db, cube });
  servePrompts(api, { db, cube });
  serveProblems(api, { db, cube, triage });
  serveSessions(api, { db, sessions: collector.sessions });
  serveScores(api, { db, cube, triage, runs, ingest: collector.ingest });
  serveSql(api, db);
  serveExports(api);
  serveAlerts(api, collector.alerter);
  serveDashboards(api, db, db.workspace === DEFAULT_WORKSPACE ? settings.dashboardsDir : undefined);
  serveAdmin(api, {
    db,
    cube,
    reanalyser,
    mender,
    setAside: collector.setAside,
    retention: config.retention,
    startedAt,
    grpcPort,
    pending,
  });
  serveDeletions(api, { db, sweeper, room, mender, reanalyser, catchUp: () => collector.catchUp() });
  serveBackups(api, { db, tombstones, hourIndex, recent, analyser, sweeper, triage, unused, room }, mender);
  return api;
}

export const doorOf = (workspaces: Workspaces, access: Access): Door<Collector> =>
  new Door(
    access,
    (name) => workspaces.use(name),
    (name) => workspaces.ifOpen(name),
  );

export function appOf(workspaces: Workspaces, access: Access, settings: Settings, grpcPort: number | null) {
  // Built at a workspace's first question, since one that only takes spans needs none.
  const apis = new Map<Collector, Router>();
  return createApp({
    settings,
    door: doorOf(workspaces, access),
    apiOf(workspace) {
      const api = apis.get(workspace) ?? apiOf(workspace, { workspaces, access, settings, grpcPort });
      apis.set(workspace, api);
      // Ready by the time that a run is opened, and no cost to a collector that only takes spans.
      workspaces.commons.threads.read.start();
      return api;
    },
    bodies: workspaces.commons.bodies,
    dashboardDir: DASHBOARD_DIR,
    pending: () => workspaces.pending,
    checkReady: () => workspaces.default.checkReady(),
  });
}
