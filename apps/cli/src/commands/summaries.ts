import { schemasRoute } from "@toolglass/core/api/schemas";
import { connect } from "../connection.ts";
import { type ScopeOptions, scopeOf } from "../options.ts";
import { report } from "../terminal/print.ts";
import { noteIfEmpty } from "../views/empty.ts";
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
