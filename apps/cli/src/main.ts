#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT } from "./exit.ts";
import { createProgram } from "./program.ts";
import { warn } from "./terminal/print.ts";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) warn(...(error instanceof Error ? error.message : String(error)).split("\n"));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT.trouble;
}
