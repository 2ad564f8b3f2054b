import type { Command } from "commander";
import { withExamples, withJson } from "../options.ts";

const admin = () => import("../commands/admin.ts");

export function addAdminCommands(program: Command): void {
  program.commandsGroup("Administer:");

  withExamples(
    withJson(
      program.command("reanalyze").description("Apply the collector's prices, rules and dialects to stored spans"),
    ),
    "toolglass reanalyze    # after restarting it with a changed TOOLGLASS_CONFIG",
  ).action(async (options) => (await admin()).reanalyze(options));

  withExamples(
    withJson(program.command("alerts").description("Try out alert destinations").command("test"))
      .description("Have the collector send a sample alert; exits 1 if a destination refuses it")
      .argument("[destination]", "one destination's name (default: all)"),
    "toolglass alerts test",
  ).action(async (destination, options) => (await admin()).testAlerts(destination, options));
}
