import { Readable } from "node:stream";
import { BACKUP_PATH, deleteRoute, deletionsRoute, RESTORE_PATH } from "@toolglass/core/api/lifecycle";
import { bodyLimit } from "hono/body-limit";
import type { Collector } from "../collector.ts";
import { backUp } from "../lifecycle/backup.ts";
import { MOST_BLOCK_BYTES } from "../lifecycle/backup-file.ts";
import { deleteRuns } from "../lifecycle/delete.ts";
import { restoreBlock } from "../lifecycle/restore.ts";
import { log } from "../log.ts";
import { Refusal } from "../receive/refusal.ts";
import type { Router } from "./router.ts";

const BYTES = "application/octet-stream";
const binary = { content: { [BYTES]: { schema: { type: "string", format: "binary" } } } } as const;

/** The answer has begun by then, so a failure can only leave out the last block, which marks a backup as whole. */
async function* untilFailure(blocks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* blocks;
  } catch (error) {
    log.error({ reason: (error as Error).message }, "A backup failed");
  }
}

export function serveLifecycle(router: Router, collector: Collector): void {
  const { db, sweeper } = collector;
  router.serve(deleteRoute, async (deletion) => {
    await collector.catchUp();
    const runs = await deleteRuns(db, sweeper, deletion);
    if (deletion.dryRun) return { runs };
    log.info({ by: deletion.by, runs }, "Deleting runs");
    sweeper.hurry();
    return { runs };
  });
  router.serve(deletionsRoute, async () => ({ pending: await sweeper.pendingDeletions() }));

  router.adminPaths.add(BACKUP_PATH).add(RESTORE_PATH);
  router.app.get(BACKUP_PATH, async (c) => {
    const blocks = Readable.from(untilFailure(await backUp(db)), { objectMode: false });
    return c.body(Readable.toWeb(blocks, { strategy: { highWaterMark: 1 } }) as ReadableStream, 200, {
      "content-type": BYTES,
    });
  });
  const tooLarge = () => Promise.reject(new Refusal("too_large", "The request is over 256 MiB"));
  router.app.post(RESTORE_PATH, bodyLimit({ maxSize: MOST_BLOCK_BYTES, onError: tooLarge }), async (c) => {
    if (c.req.header("content-type") !== BYTES) throw new Refusal("unsupported", `Content-Type must be ${BYTES}`);
    await restoreBlock(collector, new Uint8Array(await c.req.arrayBuffer()));
    return c.json({});
  });

  const describe = router.app.openAPIRegistry.registerPath.bind(router.app.openAPIRegistry);
  const security = [{ admin: [] }];
  describe({
    method: "get",
    path: BACKUP_PATH,
    summary: "A backup of the store, as `toolglass backup` saves it",
    security,
    responses: { 200: { description: "The backup", ...binary } },
  });
  describe({
    method: "post",
    path: RESTORE_PATH,
    summary: "Add one block of a backup, as `toolglass restore` does for each in turn",
    security,
    request: { body: binary },
    responses: { 200: { description: "The block is stored and analysed" } },
  });
}
