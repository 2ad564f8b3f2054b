import type { Command } from "commander";
import { timeOption } from "../options.ts";
import { withExamples, withJson } from "./common.ts";

export function addRunningCommands(program: Command): void {
  program.commandsGroup("Run it:");

  withExamples(
    program.command("serve").description("Run the collector, the API and the dashboard"),
    "toolglass serve",
    "TOOLGLASS_PORT=8080 TOOLGLASS_DATA_DIR=./data toolglass serve",
  ).action(async () => (await import("@toolglass/collector/main")).serve());

  withExamples(
    withJson(program.command("doctor").description("Say why no spans arrive. Run it where the app runs"))
      .option("--service <name>", "the service whose spans you miss")
      .option("--since <time>", "how recent they must be (default: 24h)", timeOption),
    "toolglass doctor --service support-agent --since 10m",
  ).action(async (options) => (await import("../commands/doctor.ts")).doctor(options));

  withExamples(
    program.command("mcp").description("Serve read-only MCP tools to a coding agent, over standard input and output"),
    "claude mcp add toolglass -- npx toolglass mcp",
  ).action(async () => (await import("../mcp/server.ts")).serveMcp());
}
