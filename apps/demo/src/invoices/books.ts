import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { embeddedLedger, guardTool, type ReviewItem } from "@toolglass/guard";
import { z } from "zod";
import { Invoice } from "./invoice.ts";

const VENDORS = new Map([
  ["alder paper", "V-101"],
  ["birchline freight", "V-102"],
  ["cobalt hosting", "V-103"],
]);

export const findVendor = guardTool({
  name: "find_vendor",
  version: "1",
  schema: z.object({ name: z.string().describe("The vendor's name") }),
  execute: ({ name }) => ({ vendorId: VENDORS.get(name.trim().toLowerCase()) ?? null }),
});

const Posting = Invoice.pick({ number: true, currency: true, totalCents: true }).extend({
  vendorId: z.string().describe("From find_vendor"),
});

const append = (folder: string, file: string, entry: object) =>
  appendFile(join(folder, file), `${JSON.stringify(entry)}\n`);

const postInvoice = guardTool({
  name: "post_invoice",
  version: "1",
  schema: Posting,
  sideEffect: { key: ({ vendorId, number }) => `${vendorId}/${number}` },
  confirm: false,
  async execute(posting, { context: folder }: { context: string }) {
    await append(folder, "posted.jsonl", posting);
    return { posted: posting.number };
  },
});

/** Everything that the example writes goes through here, into one folder. */
export function openBooks(folder: string) {
  const ledger = embeddedLedger(join(folder, "ledger"));
  return {
    post: (posting: z.input<typeof Posting>) => postInvoice.call(posting, { context: folder, ledger }),
    queue: (source: string, { refusal, candidate, version }: ReviewItem<Invoice>) =>
      append(folder, "review.jsonl", { source, reason: refusal.message, candidate, version }),
  };
}
export type Books = ReturnType<typeof openBooks>;
