import { OpenAPIHono } from "@hono/zod-openapi";
import type { OutputOf, Route } from "@toolglass/core/api/route";
import type { Context } from "hono";
import { z } from "zod";
import { Refusal } from "../receive/refusal.ts";

type Handler<R extends Route> = (input: z.output<R["input"]>) => Promise<OutputOf<R>> | OutputOf<R>;

export async function jsonBody(c: Context): Promise<unknown> {
  if (!/^application\/json\b/i.test(c.req.header("content-type") ?? ""))
    throw new Refusal("unsupported", "Content-Type must be application/json");
  return c.req.json().catch(() => {
    throw new Refusal("bad_parameter", "The body is not JSON");
  });
}

export function parsed<Shape extends z.ZodType>(shape: Shape, input: unknown): z.output<Shape> {
  const result = shape.safeParse(input);
  if (result.success) return result.data;
  throw new Refusal(
    "bad_parameter",
    result.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "body"}: ${message}`).join("; "),
  );
}

const json = (schema: z.ZodType) => ({ content: { "application/json": { schema } } });
const refused = (description: string) => ({ description, ...json(z.object({ message: z.string() })) });

/** Serves the routes that core declares, and describes them in the OpenAPI document. */
export class Router {
  readonly app = new OpenAPIHono();
  /** Paths that need the admin key. Every other one needs the read key. */
  readonly adminPaths = new Set<string>();

  serve<R extends Route>(route: R, handle: Handler<R>): void {
    const { method, path, summary, access, input, output } = route;
    if (access === "admin") this.adminPaths.add(path);
    this.app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), async (c) => {
      const sent = method === "post" ? await jsonBody(c) : c.req.query();
      const given = typeof sent === "object" && !Array.isArray(sent) ? { ...sent, ...c.req.param() } : sent;
      return c.json((await handle(parsed(input, given) as z.output<R["input"]>)) as object);
    });

    const fields = Object.entries(input.shape);
    const only = (inPath: boolean) =>
      z.object(Object.fromEntries(fields.filter(([name]) => path.includes(`{${name}}`) === inPath)));
    this.app.openAPIRegistry.registerPath({
      method,
      path,
      summary,
      security: [{ [access]: [] }],
      request: { params: only(true), ...(method === "post" ? { body: json(only(false)) } : { query: only(false) }) },
      responses: {
        200: { description: summary, ...json(output) },
        400: refused("A bad parameter"),
        401: refused("A missing or wrong key"),
        503: refused("Storage is unavailable"),
      },
    });
  }
}
