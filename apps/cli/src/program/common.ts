import { FINDING_KINDS, RUN_STATUSES } from "@toolglass/core/outcomes";
import { type Command, Option } from "commander";
import { ceilingOption, countOption, dollarsOption, listOption, timeOption } from "../options.ts";

export const withJson = (command: Command) => command.option("--json", "print JSON");

export const withSenderFilters = (command: Command) =>
  command
    .option("--service <name>", "only this service")
    .option("--environment <name>", "only this environment")
    .option("--model <name>", "only this model");

export const withScope = (command: Command, since = "24h") =>
  withSenderFilters(
    command
      .option("--since <time>", `an age such as 2h or 7d, or an ISO 8601 time (default: ${since})`, timeOption)
      .option("--until <time>", "the same (default: now)", timeOption),
  );

export const withLimit = (command: Command, limit?: number) =>
  command.option("-n, --limit <count>", "at most this many", countOption, limit);

export const withRunFilters = (command: Command) =>
  command
    .option("--status <list>", `any of ${RUN_STATUSES.join(", ")}`, listOption(RUN_STATUSES))
    .option("--finding <list>", "kinds of finding, such as unknown_tool,loop", listOption(FINDING_KINDS))
    .option("--problem <id>", "runs hit by this problem")
    .option("--tool <name>", "runs that called this tool")
    .option("--schema-id <name>", "runs that used this schema")
    .option("--release <version>", "only this release")
    .option("--prompt <version>", "runs that used this version of a system prompt")
    .option("--user <id>", "only this user")
    .option("--session <id>", "only this session")
    .option("--score <name>", "runs that have this score")
    .option("--below <number>", "with --score: under this; false is 0 and true is 1")
    .option("--above <number>", "with --score: over this")
    .option("--text <text>", "text in errors, arguments or results");

export const withGate = (command: Command) =>
  command
    .option("--fail-on <list>", "only these kinds of finding fail", listOption(FINDING_KINDS))
    .option("--ignore <list>", "these kinds never fail", listOption(FINDING_KINDS))
    .option("--fail-on-gaps", "runs that could not be checked in full fail")
    .option("--max-failed-runs <limit>", "a count, or a share such as 5%", ceilingOption)
    .option("--max-tool-failures <limit>", "the same, of tool calls", ceilingOption)
    .option("--max-retries <limit>", "the same, of tool calls and model calls", ceilingOption)
    .option("--max-cost <dollars>", "for all runs together; an answered call with no price fails too", dollarsOption)
    .addOption(
      new Option("--config <file>", "prices, error rules, side-effect tools and your own rules").env(
        "TOOLGLASS_CONFIG",
      ),
    )
    .addHelpText(
      "after",
      "\nAny finding fails, except advisory ones. With a --max option, only those that --fail-on names do.",
    );

export const withExamples = (command: Command, ...examples: string[]) =>
  command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);

/** For options that mean nothing in this use of a command. */
export function refuseOptions(command: Command, names: readonly string[], why: string): void {
  const given = names.find((name) => command.getOptionValueSource(name) === "cli");
  if (given) command.error(`error: option '--${given}' ${why}`);
}
