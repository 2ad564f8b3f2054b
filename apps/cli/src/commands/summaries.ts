import { problemsRoute } from "@toolglass/core/api/problems";
import { schemasRoute } from "@toolglass/core/api/schemas";
import { connect, linkTo } from "../connection.ts";
import { type ScopeOptions, scopeOf } from "../options.ts";
import { report } from "../terminal/print.ts";
import { noteIfEmpty, noteIfNoProblem } from "../views/empty.ts";
import { investigate, problemsView, problemView } from "../views/problems.ts";
import { schemasView } from "../views/schemas.ts";
import { toolsByFailures, toolsView } from "../views/tools.ts";

export async function listTools(options: ScopeOptions): Promise<void> {
  const client = connect();
  const tools = await toolsByFailures(client, scopeOf(options));
  const empty = await noteIfEmpty(client, tools, "tool calls");
  report(options, { tools }, () => empty ?? toolsView(tools));
}

export async function listSchemas(options: ScopeOptions): Promise<void> {
  const client = connect();
  const { versions } = await client.call(schemasRoute, scopeOf(options));
  const empty = await noteIfEmpty(client, versions, "schemas");
  report(options, { versions }, () => empty ?? schemasView(versions));
}

export async function listProblems(options: ScopeOptions): Promise<void> {
  const client = connect();
  const { problems, runs } = await client.call(problemsRoute, scopeOf(options));
  const empty = await noteIfNoProblem(client, problems, runs);
  report(options, { problems, runs }, () => empty ?? problemsView(problems));
}

export async function showProblem(id: string, { since, until, service, environment, model, json }: ScopeOptions) {
  const scope = scopeOf({ since, until, service, environment, model });
  const found = await investigate(connect(), { ...scope, id });
  report({ json }, found, () => [...problemView(found), "", linkTo("/problem", { id, ...scope })]);
}
