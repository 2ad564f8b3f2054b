import type { Command } from "commander";
import { withExamples, withJson } from "../options.ts";

const admin = () => import("../commands/admin.ts");

export function addAdminCommands(program: Command): void {
  program.commandsGroup("Look after the data:");

  withExamples(
    withJson(
      program.command("reanalyze").description("Apply the collector's prices, rules and dialects to stored spans"),
    ),
    "toolglass reanalyze    # after restarting it with a changed TOOLGLASS_CONFIG",
  ).action(async (options) => (await admin()).reanalyze(options));
}
