import { COMPARED_BY } from "@toolglass/core/api/releases";
import { FINDING_KINDS, SCHEMA_KINDS } from "@toolglass/core/outcomes";
import { describeViews } from "@toolglass/core/sql-views";
import { type Command, Option } from "commander";
import { listOption, timeOption } from "../options.ts";
import {
  refuseOptions,
  withExamples,
  withJson,
  withLimit,
  withRunFilters,
  withScope,
  withSenderFilters,
} from "./common.ts";

const runs = () => import("../commands/runs.ts");
const summaries = () => import("../commands/summaries.ts");

export function addReadingCommands(program: Command): void {
  program.commandsGroup("Look at what happened:");
  const list = (name: string, description: string, limit = 20) =>
    withJson(withLimit(withScope(program.command(name).description(description)), limit));

  withExamples(
    list("problems", "What is broken, grouped by cause; with an id, what changed and a run that shows it")
      .argument("[id]", "one problem")
      .option("--finding <list>", "kinds of finding, such as unknown_tool,loop", listOption(FINDING_KINDS))
      .option("--subject <name>", "a tool, schema or model")
      .addOption(new Option("--state <state>", "only in this state").choices(["open", "resolved", "muted"])),
    "toolglass problems --since 2h",
    "toolglass problems 9f2c41d07be3a655",
  ).action(async (id, options, command) => {
    if (id) refuseOptions(command, ["limit", "finding", "subject", "state"], "is for the list, not for one problem");
    const { listProblems, showProblem } = await summaries();
    await (id ? showProblem(id, options) : listProblems(options));
  });

  withExamples(
    withRunFilters(list("runs", "Runs, newest first")),
    "toolglass runs --status failed,degraded --since 2h",
    "toolglass runs --tool refund_order --text timeout",
  ).action(async (options) => (await summaries()).listRuns(options));

  withExamples(
    withJson(program.command("show").description("One run: its calls, decisions and findings"))
      .argument("<run>", "a trace id, or a link to the run")
      .option("--full", "print arguments, results and replies whole"),
    "toolglass show 4bf92f3577b34da6a3ce929d0e0e4736",
  ).action(async (run, options) => (await runs()).showRun(run, options));

  withExamples(
    list("sessions", "Conversations, the latest first; with an id, its transcript")
      .argument("[id]", "one session")
      .option("--user <id>", "only this user")
      .option("--flagged", "only those with a finding")
      .option("--full", "print messages, arguments and results at length"),
    "toolglass sessions --flagged",
    "toolglass sessions chat-1042",
  ).action(async (id, options, command) => {
    const ofList = ["since", "until", "model", "limit", "user", "flagged"];
    if (id) refuseOptions(command, ofList, "is for the list, not for one session");
    else refuseOptions(command, ["full"], "needs the id of a session");
    const { listSessions, showSession } = await summaries();
    await (id ? showSession(id, options) : listSessions(options));
  });

  withExamples(
    list("tools", "Tools by failures, invented names included", 50),
    "toolglass tools --since 7d --service support",
  ).action(async (options) => (await summaries()).listTools(options));

  withExamples(
    list("schemas", "Versions of output and argument schemas, most retries first")
      .addOption(
        new Option("--rank <by>", "the order").choices(["retries", "retryRate", "finalFailures", "wastedCostUsd"]),
      )
      .addOption(new Option("--kind <kind>", "only output schemas, or only tools' arguments").choices(SCHEMA_KINDS))
      .option("--schema-id <name>", "only this schema's versions"),
    "toolglass schemas --since 7d --rank retryRate",
  ).action(async (options) => (await summaries()).listSchemas(options));

  withExamples(
    withJson(withSenderFilters(program.command("sql").description("Ask anything in read-only SQL")))
      .argument("<query>", "one SELECT, or - to read it from standard input")
      .option("--since <time>", "an age such as 2h or 7d, or an ISO 8601 time (default: all time)", timeOption)
      .option("--until <time>", "the same", timeOption)
      .addOption(new Option("--csv", "print CSV").conflicts("json"))
      .addHelpText(
        "after",
        `\nViews:\n${describeViews()
          .map((line) => `  ${line}`)
          .join("\n")}`,
      ),
    `toolglass sql "SELECT tool, count() FROM tool_calls WHERE outcome = 'error' GROUP BY tool" --since 7d`,
    "toolglass sql - --csv < refunds.sql > refunds.csv",
  ).action(async (query, options) => (await import("../commands/sql.ts")).runSql(query, options));

  withExamples(
    withJson(withScope(program.command("compare"), "all that is stored"))
      .description("Whether a release is worse than another, and what changed; exits 1 if it is")
      .argument("<before>", "a release, or whatever --by names")
      .argument("<after>", "the same")
      .addOption(new Option("--by <what>", "what the two are").choices(COMPARED_BY).default("release"))
      .option("--fail-on-too-few", "also exit 1 when there are too few runs to tell")
      .addHelpText("after", "\nIt exits 2 when either side has no run at all."),
    "toolglass compare 2.14.0 2.15.0 --service support",
    "toolglass compare gpt-4.1 gpt-4.1-mini --by model --since 7d",
    "toolglass compare 2d..1d 1d..now --by time",
  ).action(async (before, after, options) =>
    (await import("../commands/compare.ts")).showComparison({ ...options, before, after }),
  );

  withExamples(
    withJson(withRunFilters(withSenderFilters(program.command("tail").description("Print runs as they end")))),
    "toolglass tail --status failed,degraded",
    "toolglass tail --json | jq .headline",
  ).action(async (options) => (await import("../commands/tail.ts")).tail(options));
}
