import { buildPackage } from "../../scripts/build-package.mjs";

await buildPackage({ folder: import.meta.dirname, entries: { index: "index", langchain: "adapters/langchain" } });
