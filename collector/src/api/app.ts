import { RESTORE_PATH } from "@toolglass/core/api/lifecycle";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { except } from "hono/combine";
import { getCookie, setCookie } from "hono/cookie";
import { cors } from "hono/cors";
import { z } from "zod";
import type { Collector } from "../collector.ts";
import { metrics, registry } from "../metrics.ts";
import { type Env, formatOf, otlpRoutes } from "../receive/http.ts";
import { RETRY_AFTER_SECONDS, Refusal, refusalOf } from "../receive/refusal.ts";
import { CONTENT_TYPES, refusalBody } from "../receive/response.ts";
import { sql } from "../store/sql.ts";
import { VERSION } from "../version.ts";
import type { Access, Role } from "./access.ts";
import { pageRoutes } from "./pages.ts";
import { jsonBody, parsed, Router } from "./router.ts";
import { ROUTE_GROUPS } from "./routes.ts";

const API = "/api/v1";
const COOKIE = "toolglass_session";
const MAX_API_BODY_BYTES = 4 * 2 ** 20;

const SAFE_HEADERS = {
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

function apiRouter(collector: Collector): Router {
  const router = new Router();
  for (const serve of ROUTE_GROUPS) serve(router, collector);
  for (const role of ["read", "admin"])
    router.app.openAPIRegistry.registerComponent("securitySchemes", role, { type: "http", scheme: "bearer" });
  router.app.doc31("/openapi.json", {
    openapi: "3.1.0",
    info: { title: "Toolglass", version: VERSION },
    servers: [{ url: API }],
  });
  return router;
}

/** OTLP, the API and the dashboard, behind one gate. */
export function createApp(collector: Collector, access: Access, dashboardDir: string): Hono<Env> {
  const app = new Hono<Env>();
  const router = apiRouter(collector);

  /** Whatever is not named here as open needs a key. */
  function roleFor(method: string, path: string): Role | undefined {
    if (path.startsWith("/v1/")) return "ingest";
    if (path === `${API}/session`) return undefined;
    if (path.startsWith(API)) return router.adminPaths.has(path.slice(API.length)) ? "admin" : "read";
    return path !== "/metrics" && (method === "GET" || method === "HEAD") ? undefined : "read";
  }

  app.use(async (c, next) => {
    for (const [name, value] of Object.entries(SAFE_HEADERS)) c.header(name, value);
    access.checkHost(c.req.header("host"));
    access.checkOrigin(c.req.header("origin"), c.req.header("host"));
    await next();
  });
  const { corsOrigins } = collector.settings;
  if (corsOrigins.length > 0) app.use(cors({ origin: corsOrigins }));
  app.use(async (c, next) => {
    const role = roleFor(c.req.method, c.req.path);
    if (role) access.checkKey(role, c.req.header("authorization"), getCookie(c, COOKIE));
    await next();
  });

  app.route("/v1", otlpRoutes(collector.ingest, collector.bodies));
  app.get("/healthz", (c) => c.json({ status: "ok", pending: collector.pending }));
  app.get("/readyz", async (c) => {
    if (collector.settler.isBehind) throw new Refusal("overloaded", "Too many spans are waiting to be analysed");
    await collector.db.read(sql`SELECT count() FROM migrations`, "JSONEachRow", "read");
    return c.json({ status: "ready" });
  });
  app.get("/metrics", async (c) => {
    metrics.pending.set(collector.pending);
    return c.text(await registry.metrics(), 200, { "content-type": registry.contentType });
  });

  const tooLarge = () => Promise.reject(new Refusal("too_large", "The request is over 4 MiB"));
  app.post(`${API}/*`, except(API + RESTORE_PATH, bodyLimit({ maxSize: MAX_API_BODY_BYTES, onError: tooLarge })));
  app.post(`${API}/session`, async (c) => {
    access.checkKey("read", `Bearer ${parsed(z.object({ key: z.string() }), await jsonBody(c)).key}`);
    const { token, expires } = access.newSession();
    const secure = c.req.header("origin")?.startsWith("https:");
    setCookie(c, COOKIE, token, { httpOnly: true, sameSite: "Strict", path: API, expires, secure });
    return c.json({});
  });
  app.route(API, router.app);

  const noSuchRoute = () =>
    Promise.reject(
      new Refusal("not_found", "No such route. Spans go to /v1/traces; /api/v1/openapi.json lists the API"),
    );
  app.all("/api/*", noSuchRoute).all("/v1/*", noSuchRoute).route("/", pageRoutes(dashboardDir)).all("*", noSuchRoute);

  app.onError((error, c) => {
    const refusal = refusalOf(error);
    const format = (c.req.path.startsWith("/v1/") && formatOf(c)) || "json";
    if (refusal.status.http === 503) c.header("retry-after", String(RETRY_AFTER_SECONDS));
    if (refusal.status.http === 401) c.header("www-authenticate", "Bearer");
    return c.body(refusalBody(refusal, format), refusal.status.http, { "content-type": CONTENT_TYPES[format] });
  });
  return app;
}
