import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { stringify } from "yaml";
import { createProgram } from "../program.ts";
import { readSchemas } from "./read.ts";

const folder = mkdtempSync(join(tmpdir(), "toolglass-schema-"));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
function saved(content: unknown, extension = "json"): string {
  const file = join(folder, `${files++}.${extension}`);
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

async function toolglass(...args: string[]) {
  const chunks: unknown[] = [];
  const write = vi.spyOn(process.stdout, "write").mockImplementation((text) => chunks.push(text) > 0);
  await createProgram()
    .parseAsync(["schema", ...args], { from: "user" })
    .finally(() => write.mockRestore());
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { out: chunks.join(""), status };
}

const ticket = (members: string[], description = "Qué tan urgente") => ({
  type: "object",
  properties: { priority: { type: "string", enum: members, description } },
  required: ["priority"],
  additionalProperties: false,
});
const schema = ticket(["low", "unknown"]);

describe("reading", () => {
  it.each<[string, unknown, string?]>([
    ["a Windows file", `\ufeff${JSON.stringify(schema, null, 2).replaceAll("\n", "\r\n")}`],
    ["YAML", stringify(schema), "yml"],
    ["YAML under another name", stringify(schema), "txt"],
    ["an OpenAI tool", { type: "function", function: { name: "t", parameters: schema } }],
    ["Anthropic's tools", [{ name: "t", input_schema: schema }]],
    ["Gemini's tools", { tools: [{ functionDeclarations: [{ name: "t", parameters: schema }] }] }],
    ["Bedrock's tools", { tools: [{ toolSpec: { name: "t", inputSchema: { json: schema } } }] }],
    ["MCP's list", { jsonrpc: "2.0", result: { tools: [{ name: "t", inputSchema: schema }] } }],
    ["a response format", { type: "json_schema", json_schema: { name: "t", schema } }],
    ["a request", { model: "m", text: { format: { type: "json_schema", name: "t", schema } } }],
  ])("finds the schema in %s", async (_, content, extension) => {
    expect((await readSchemas(saved(content, extension))).map((entry) => entry.schema)).toEqual([schema]);
  });

  it.each<[unknown, RegExp]>([
    ['{ // a comment\n"type": "object" }', /\d\.json: .*JSON/],
    [Buffer.from('\ufeff{"type":"object"}', "utf16le"), /utf-8/],
    [{ name: "app", version: "1.0.0" }, /found no JSON Schema/],
  ])("names the cause for %j", (content, message) => expect(readSchemas(saved(content))).rejects.toThrow(message));
});

it("fails lint on errors, and on warnings only when asked", async () => {
  const open = saved({ ...schema, additionalProperties: undefined });
  expect(await toolglass("lint", saved(schema))).toEqual({ out: "0 errors and 0 warnings in 1 schema\n", status: 0 });
  expect(await toolglass("lint", open)).toEqual({ out: expect.stringContaining("[open_object]"), status: 0 });
  expect((await toolglass("lint", open, "--strict")).status).toBe(1);
  expect((await toolglass("lint", open, "--provider", "gemini")).status).toBe(0);
  expect((await toolglass("lint", open, "--provider", "openai")).status).toBe(1);
  expect((await toolglass("lint", saved({ type: "dict" }))).status).toBe(1);
});

it("fails a diff only on a breaking change", async () => {
  const wider = saved(ticket(["low", "high", "unknown"]));
  expect((await toolglass("diff", saved(schema), wider)).status).toBe(0);
  expect(await toolglass("diff", wider, saved(schema))).toEqual({
    out: 'breaking    /priority  no longer allows "high"\n\n1 change, 1 breaking\n',
    status: 1,
  });
});

it("pairs the tools of two lists by name", async () => {
  const tools = (...names: string[]) => saved(names.map((name) => ({ name, input_schema: schema })));
  const { out, status } = await toolglass("diff", tools("a", "b"), tools("c", "a"), "--json");
  expect(JSON.parse(out).changes).toMatchObject([
    { name: "b", summary: "removed", breaking: true },
    { name: "c", summary: "added", breaking: false },
  ]);
  expect(status).toBe(1);
});
