// Another process that shares the ledger: `worker.ts TASK`, where TASK is JSON. It prints its result as JSON.
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import pg from "pg";
import { z } from "zod";
import { guardTool, postgresLedger, runTools } from "../src/index.ts";

const { postgres, effects, order, calls = 1, crash, resume, connection } = JSON.parse(process.argv[2] ?? "");
const pool = postgres && new pg.Pool({ connectionString: postgres, max: 25 });
const policy = { ledger: pool && postgresLedger(pool) };

const refund = guardTool({
  name: "refund",
  schema: z.object({ order: z.string() }),
  sideEffect: { key: ({ order }) => order },
  timeoutMs: crash ? 1 : undefined,
  async execute({ order }) {
    appendFileSync(effects, `${order}\n`);
    if (crash) process.kill(process.pid, "SIGKILL");
    // Outlasts the embedded ledger's idle time, so the reply has to get in while the other process polls for it.
    await sleep(calls > 1 ? 1500 : 0);
    return { by: process.pid };
  },
});

console.log("ready");
await once(process.stdin.resume(), "end");
const result = resume
  ? await runTools({ ...policy, model: createOpenAI(connection).chat("gpt-5"), tools: [refund], resume })
  : await Promise.all(Array.from({ length: calls }, () => refund.call({ order }, { ...policy, approve: () => true })));
console.log(JSON.stringify(result));
await pool?.end();
