import { mkdir, mkdtemp, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { flush, init } from "@toolglass/sdk";
import { startScriptedModel } from "../model/server.ts";
import { openBooks } from "./books.ts";
import { type Models, processInvoice } from "./pipeline.ts";
import { SAMPLES, script } from "./samples.ts";

const USAGE = `npm run demo:invoices -- [--shadow] [--books FOLDER] [--live [FILE...]]
  --shadow  Decide and report, but write nothing
  --books   Where to post and queue. Default: a new temporary folder
  --live    Call real models, with OPENAI_API_KEY, ANTHROPIC_API_KEY or both, on the samples or on your text files`;

const PRIMARY = "gpt-5-mini";
const FALLBACK = "claude-haiku-4-5";

function liveModels(): Models {
  const { OPENAI_API_KEY, ANTHROPIC_API_KEY } = process.env;
  const [model, ...fallbacks] = [
    ...(OPENAI_API_KEY ? [createOpenAI()(PRIMARY)] : []),
    ...(ANTHROPIC_API_KEY ? [createAnthropic()(FALLBACK)] : []),
  ];
  if (!model) throw new Error("--live needs OPENAI_API_KEY or ANTHROPIC_API_KEY");
  return { model, fallbacks };
}

function scriptedModels(url: string): Models {
  const connection = { baseURL: `${url}/v1`, apiKey: "scripted" };
  return { model: createOpenAI(connection)(PRIMARY), fallbacks: [createAnthropic(connection)(FALLBACK)] };
}

async function booksFolder(given: string | undefined): Promise<string> {
  if (given) await mkdir(given, { recursive: true });
  return given || mkdtemp(join(tmpdir(), "toolglass-invoices-"));
}

async function main() {
  const flag = { type: "boolean" } as const;
  const options = { shadow: flag, live: flag, help: flag, books: { type: "string" } } as const;
  const { values, positionals: files } = parseArgs({ options, allowPositionals: true });
  if (values.help) return console.log(USAGE);
  if (files.length && !values.live) throw new Error("The scripted model knows only the samples: add --live");
  const read = async (file: string) => ({ name: basename(file), text: await readFile(file, "utf8") });
  const sources = files.length ? await Promise.all(files.map(read)) : SAMPLES;

  init({ service: values.shadow ? "invoices-shadow" : "invoices" });
  const server = values.live ? undefined : await startScriptedModel(script);
  const models = server ? scriptedModels(server.url) : liveModels();
  const folder = values.shadow ? undefined : await booksFolder(values.books);
  const books = folder ? openBooks(folder) : undefined;
  try {
    for (const source of sources) console.log(source.name.padEnd(18), await processInvoice(source, models, books));
  } finally {
    await Promise.all([flush(), server?.close()]);
  }
  console.log(folder ? `\nThe books are in ${folder}` : "\nShadow mode: nothing was written");
}

await main().catch((error: Error) => {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exitCode = 1;
});
