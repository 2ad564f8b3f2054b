import { existsSync, statSync } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { readBlocks } from "@toolglass/collector/lifecycle/backup-file";
import { ApiError } from "@toolglass/core/api/client";
import { BACKUP_PATH, DELETE_BY, deleteRoute, deletionsRoute, RESTORE_PATH } from "@toolglass/core/api/lifecycle";
import { isObject, parseJson } from "@toolglass/core/json";
import { connect, explained, notToolglass, request } from "../connection.ts";
import { counted, number } from "../terminal/format.ts";
import { clean, report } from "../terminal/print.ts";
import { createProgress } from "../terminal/progress.ts";

const POLL_MS = 200;

type DeleteOptions = Partial<Record<(typeof DELETE_BY)[number], string>> & {
  dryRun?: boolean;
  yes?: boolean;
  json?: boolean;
};

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${clean(question)} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

export async function deleteRuns(options: DeleteOptions): Promise<void> {
  const [by, ...more] = DELETE_BY.filter((name) => options[name] !== undefined);
  if (!by || more.length > 0) throw new Error("Give exactly one of --user, --session, --run and --service");
  const selection = { by, value: options[by] ?? "" };
  if (!selection.value) throw new Error(`--${by} is empty`);
  const client = connect("admin");
  const named = (runs: number) =>
    `${counted(runs, "run")} ${by === "run" ? "with the trace id" : `of the ${by}`} ${selection.value}`;

  if (options.dryRun || (process.stdin.isTTY && !options.yes)) {
    const found = await client.call(deleteRoute, { ...selection, dryRun: true });
    if (options.dryRun) return report(options, found, ({ runs }) => [`Would delete ${named(runs)}.`]);
    if (found.runs > 0 && !(await confirm(`Delete ${named(found.runs)}, for good?`)))
      throw new Error("Nothing was deleted");
  }
  const deleted = await client.call(deleteRoute, selection);
  const progress = createProgress();
  while ((await client.call(deletionsRoute, {})).pending > 0) {
    progress.update(undefined, `Erasing ${counted(deleted.runs, "run")}. The collector goes on if you stop this.`);
    await sleep(POLL_MS);
  }
  progress.clear();
  report(options, deleted, ({ runs }) => [runs > 0 ? `Deleted ${named(runs)}.` : `Found ${named(0)}.`]);
}

async function adminRequest(path: string, init?: RequestInit): Promise<Response> {
  const reply = await request(`/api/v1${path}`, "admin", init);
  if (reply.ok) return reply;
  const body = parseJson(await reply.text());
  if (!isObject(body) || !body.message) throw notToolglass();
  throw explained(new ApiError(reply.status, String(body.message)), "admin");
}

async function checkWhole(file: FileHandle): Promise<void> {
  const progress = createProgress();
  try {
    for await (const { share } of readBlocks(file)) progress.update(share, "Checking the file");
  } finally {
    progress.clear();
  }
}

const megabytes = (bytes: number) => `${number(Math.ceil(bytes / 1e5) / 10)} MB`;

/** The file gets its name only once it is whole and on disk. */
export async function backup(path: string, options: { json?: boolean }): Promise<void> {
  if (existsSync(path)) throw new Error(`${path} exists: choose another name, or remove it first`);
  const partial = `${path}.${process.pid}.partial`;
  const file = await open(partial, "wx+", 0o600).catch(({ code }) => {
    throw new Error(`Cannot write to the folder ${dirname(path)} (${code})`);
  });
  const progress = createProgress();
  let bytes = 0;
  try {
    for await (const piece of (await adminRequest(BACKUP_PATH)).body ?? []) {
      await file.appendFile(piece);
      bytes += piece.length;
      progress.update(undefined, megabytes(bytes));
    }
    await file.sync();
    await checkWhole(file).catch(({ message }: Error) => {
      throw new Error(`${message}, so nothing was saved. The collector's log has the cause`);
    });
    await rename(partial, path);
  } finally {
    progress.clear();
    await file.close();
    await rm(partial, { force: true });
  }
  report(options, { file: path, bytes }, () => [`Saved ${megabytes(bytes)} to ${path}.`]);
}

export async function restore(path: string, options: { json?: boolean }): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`${path}: no such file`);
  const file = await open(path);
  const progress = createProgress();
  try {
    await checkWhole(file).catch(({ message }: Error) => {
      throw new Error(`${path}: ${message}. Nothing was restored`);
    });
    for await (const { packed, share } of readBlocks(file)) {
      const headers = { "content-type": "application/octet-stream" };
      await (await adminRequest(RESTORE_PATH, { method: "POST", headers, body: packed as BodyInit })).text();
      progress.update(share, "Restoring");
    }
  } finally {
    progress.clear();
    await file.close();
  }
  report(options, { file: path }, () => [`Restored ${path}.`]);
}
