import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";

const ENTRIES = { index: "index", register: "register", wire: "wire/index" };
const FORMATS = { esm: "js", cjs: "cjs" };
const SPECIFIER = /(?<=from "|import\(")[^"]+/g;

const out = resolve(process.argv[2] ?? join(import.meta.dirname, "dist"));
process.chdir(import.meta.dirname);
const require = createRequire(import.meta.url);
const { dependencies } = require("./package.json");

/** Keeps Ajv off the start-up path: esbuild evaluates a module that is only ever `require`d at its first use. */
const lazyValidator = {
  name: "lazy-validator",
  setup(builder) {
    const path = require.resolve("@toolglass/schemas/validate");
    const contents = `export const validate = (schema, value) => require(${JSON.stringify(path)}).validate(schema, value);`;
    builder.onResolve({ filter: /^@toolglass\/schemas\/validate$/ }, () => ({ path: "validate", namespace: "lazy" }));
    builder.onLoad({ filter: /./, namespace: "lazy" }, () => ({ contents, resolveDir: "." }));
  },
};

/** `register` loads the main bundle, and holds no second copy of it. */
const sharedIndex = (extension) => ({
  name: "shared-index",
  setup: (builder) =>
    builder.onResolve({ filter: /^\.\/index\.ts$/ }, () => ({ path: `./index.${extension}`, external: true })),
});

async function bundle(format) {
  const { metafile } = await build({
    entryPoints: Object.entries(ENTRIES).map(([name, source]) => ({ out: name, in: `src/${source}.ts` })),
    absWorkingDir: import.meta.dirname,
    outdir: out,
    outExtension: { ".js": `.${FORMATS[format]}` },
    bundle: true,
    format,
    platform: "node",
    target: "node20",
    external: Object.keys(dependencies),
    plugins: [lazyValidator, sharedIndex(FORMATS[format])],
    legalComments: "none",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** Copies one declaration file and all that it imports, once for each module format. */
function publishTypes(source, done) {
  if (done.has(source)) return;
  done.add(source);
  const text = readFileSync(`${out}/all-types/packages/sdk/src/${source}.d.ts`, "utf8").replace(
    /^import "[^"]+";\n/gm,
    "",
  );
  for (const specifier of text.match(SPECIFIER) ?? []) {
    if (specifier.startsWith(".")) publishTypes(join(dirname(source), specifier.replace(/\.ts$/, "")), done);
    else if (!(specifier in dependencies)) throw new Error(`The public types of ${source}.ts refer to ${specifier}`);
  }
  mkdirSync(dirname(`${out}/types/${source}`), { recursive: true });
  for (const extension of Object.values(FORMATS)) {
    const renamed = text.replace(SPECIFIER, (specifier) => specifier.replace(/\.ts$/, `.${extension}`));
    writeFileSync(`${out}/types/${source}.d.${extension.replace("js", "ts")}`, renamed);
  }
}

function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `# ${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, file), "utf8")}`;
  });
  return notices.join("\n\n");
}

rmSync(out, { recursive: true, force: true });
const [inputs] = await Promise.all(Object.keys(FORMATS).map(bundle));
writeFileSync(`${out}/BUNDLED-LICENSES.md`, licencesOf(inputs));
copyFileSync("../../LICENSE", `${out}/LICENSE`);

const tsc = join(dirname(require.resolve("typescript/package.json")), require("typescript/package.json").bin.tsc);
execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json", "--outDir", `${out}/all-types`], {
  stdio: "inherit",
});
const published = new Set();
for (const source of Object.values(ENTRIES)) publishTypes(source, published);
rmSync(`${out}/all-types`, { recursive: true });
