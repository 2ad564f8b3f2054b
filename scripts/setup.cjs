// Installs and builds whatever is missing or out of date. With nothing to do, it takes a few milliseconds.
const { spawnSync } = require("node:child_process");
const { existsSync, readdirSync, statSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const ROOT = join(__dirname, "..");
const SOURCES = ["package-lock.json", "tsconfig.json", "apps", "collector", "dashboards", "packages", "scripts"];
const NOT_SOURCE = /^(?:\..*|node_modules|dist|out|test|fixtures|next-env\.d\.ts|.*\.test\.ts|.*\.md)$/;
const INSTALLED = "node_modules/.package-lock.json";
const BUILT = "dist/.built";

const modified = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function newest(path) {
  if (!statSync(join(ROOT, path), { throwIfNoEntry: false })?.isDirectory()) return modified(path);
  const names = readdirSync(join(ROOT, path)).filter((name) => !NOT_SOURCE.test(name));
  return Math.max(0, ...names.map((name) => newest(join(path, name))));
}

function run(command) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", TURBO_TELEMETRY_DISABLED: "1", DO_NOT_TRACK: "1" };
  // Standard output belongs to whatever runs next, such as `npm pack`.
  const { status } = spawnSync(command, { cwd: ROOT, env, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// npm rewrites the lockfile a moment after an install.
if (modified(INSTALLED) < modified("package-lock.json") - 60_000) {
  console.error("Installing packages…");
  run("npm ci --include=dev --ignore-scripts --loglevel=error");
}
if (!existsSync(join(ROOT, "apps/dashboard/out")) || modified(BUILT) < Math.max(...SOURCES.map(newest))) {
  console.error("Building…");
  run("npx turbo run build --output-logs=errors-only");
  run("node scripts/bundle.mjs");
  writeFileSync(join(ROOT, BUILT), "");
}
