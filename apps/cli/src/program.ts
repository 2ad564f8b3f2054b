import { Command } from "commander";

/** Each action imports its own code, so that `serve` and `--help` start without loading the rest. */
export function createProgram(): Command {
  const program = new Command("toolglass").description(
    "Checks every tool call and structured output of an LLM app against its contract",
  );

  program
    .command("serve")
    .description("Run the collector, the API and the dashboard. Settings come from TOOLGLASS_* variables")
    .action(async () => {
      const { serve } = await import("@toolglass/collector/main");
      await serve();
    });

  return program;
}
