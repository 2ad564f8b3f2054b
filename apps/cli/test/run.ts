import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { COMMAND } from "../../../test/harness.ts";

export const start = (args: string[], env: Record<string, string> = {}) =>
  spawn(process.execPath, [COMMAND, ...args], { env: { TZ: "UTC", ...env } });

/** Runs the built command to its end. */
export async function toolglass(args: string[], env: Record<string, string> = {}, input: string | Buffer = "") {
  const child = start(args, env);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, status, json: () => JSON.parse(stdout) };
}

export const jsonLines = (...values: unknown[]) =>
  values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join("\n");
