import { rmSync } from "node:fs";
import { bundle } from "../scripts/bundle.mjs";

/** Tests run the collector as users do, as a bundled process, but from today's source. */
export default async function bundleForTests() {
  const folder = `.test-build-${process.pid}`;
  await bundle(folder);
  process.env.TOOLGLASS_TEST_BUILD = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
