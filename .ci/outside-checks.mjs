// Runs the outside checks against `npm start`, with an empty data folder.
import { spawnSync } from "node:child_process";
import { realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// The checker runs only when it is started by its real path, and would otherwise pass without a word.
const tools = realpathSync(join(process.argv[2], "tools"));
const { startProduct } = await import(join(tools, "product.mjs"));
const product = await startProduct();
const { status } = spawnSync(process.execPath, [join(tools, "check.mjs"), "--url", product.url, "all"], {
  stdio: "inherit",
});
await product.stop();
rmSync(product.data, { recursive: true });
process.exit(status ?? 1);
