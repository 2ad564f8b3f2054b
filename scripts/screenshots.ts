// Writes the README's pictures from the demo's week. After `npm run build`:
//   npx tsx --conditions=toolglass-source scripts/screenshots.ts
import { join } from "node:path";
import { runsRoute } from "@toolglass/core/api/runs";
import { loaded, startDashboard } from "../apps/dashboard/test/browser.ts";
import { ROOT } from "../test/harness.ts";

const dashboard = await startDashboard({ runs: 1500 });
try {
  const search = { from: "2020-01-01", tool: "refund_order", outcome: "invalid_arguments", status: "recovered" };
  const [run] = (await dashboard.toolglass.client.call(runsRoute, search)).runs;
  const pictures = {
    overview: ["/", "light"],
    run: [`/run?id=${run?.traceId}&tool=refund_order`, "dark"],
    schemas: ["/schemas?range=7d", "light"],
    tools: ["/tools?range=3d", "dark"],
  } as const;
  for (const [name, [path, colorScheme]] of Object.entries(pictures)) {
    const { page, errors } = await dashboard.open(path, { colorScheme, deviceScaleFactor: 1.5, timezoneId: "UTC" });
    await loaded(page);
    await page.waitForLoadState("networkidle");
    if (errors.length > 0) throw new Error(`${path}: ${errors.join("; ")}`);
    await page.screenshot({ path: join(ROOT, "docs/images", `${name}.png`) });
    await page.close();
  }
} finally {
  await dashboard.stop();
}
