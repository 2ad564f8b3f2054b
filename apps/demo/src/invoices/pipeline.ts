import { type Decision, decide, type Model } from "@toolglass/guard";
import { run } from "@toolglass/sdk";
import { type Books, findVendor } from "./books.ts";
import { addsUp, Invoice, money } from "./invoice.ts";

const MIN_CONFIDENCE = 0.8;

export interface Source {
  name: string;
  text: string;
}

export interface Models {
  model: Model;
  fallbacks: Model[];
}

/** Takes one invoice to its end and says what that was. With no books, it decides in the shadow and writes nothing. */
export function processInvoice({ name, text }: Source, models: Models, books?: Books): Promise<string> {
  return run(`invoice: ${name}`, async () => {
    let vendorId = "";

    async function isFromKnownVendor({ vendor }: Invoice) {
      const found = await findVendor.call({ name: vendor });
      if (!found.ok) return { review: `The vendor look-up failed: ${found.message}` };
      if (!found.result.vendorId) return { review: `Unknown vendor: ${vendor}` };
      vendorId = found.result.vendorId;
    }

    const decision = await decide({
      ...models,
      schemaId: "invoice",
      version: "1",
      schema: Invoice,
      risk: "high",
      system: "Extract the invoice. Copy amounts as they are printed, even if they do not add up.",
      prompt: text,
      checks: [isFromKnownVendor, addsUp(text)],
      unsure: ({ confidence }) => confidence < MIN_CONFIDENCE && `Low confidence: ${confidence}`,
      review: books && ((item) => books.queue(name, item)),
      act: books && (({ number, currency, totalCents }) => books.post({ vendorId, number, currency, totalCents })),
    });
    return summarise(decision, !books);
  });
}

function summarise(decision: Decision<Invoice, { status: string }>, shadow: boolean): string {
  if (!decision.ok) {
    const { reviewable, message } = decision.refusal;
    return `${shadow ? `would ${reviewable ? "queue" : "reject"}` : decision.action}: ${message}`;
  }
  const { number, totalCents, currency } = decision.value;
  const invoice = `${number}, ${money(totalCents)} ${currency}`;
  if (shadow) return `would post: ${invoice}`;
  if (decision.result.status === "replayed") return `already posted: ${invoice}`;
  const { length } = decision.attempts;
  return `posted: ${invoice}${length > 1 ? `, after ${length} attempts` : ""}`;
}
