import type { Script, ScriptedReply, ScriptedRequest } from "../model/script.ts";
import { type Invoice, money } from "./invoice.ts";
import type { Source } from "./pipeline.ts";

interface Sample extends Source {
  reply(request: ScriptedRequest): ScriptedReply;
}

const invoice = (vendor: string, number: string, lines: Record<string, number>, tax: number, total: number) =>
  ({
    vendor,
    number,
    currency: "EUR",
    lines: Object.entries(lines).map(([item, amountCents]) => ({ item, amountCents })),
    taxCents: tax,
    totalCents: total,
    confidence: 0.97,
  }) satisfies Invoice;

function print({ vendor, number, currency, lines, taxCents, totalCents }: Invoice): string {
  const rows = [
    ...lines,
    { item: "VAT", amountCents: taxCents },
    { item: `Total ${currency}`, amountCents: totalCents },
  ];
  const table = rows.map(({ item, amountCents }) => item.padEnd(28) + money(amountCents).padStart(10));
  return [vendor, `Invoice ${number}`, "", ...table].join("\n");
}

const says = (read: Invoice): ScriptedReply => ({ text: JSON.stringify(read), usage: { input: 520, output: 110 } });

const sample = (name: string, printed: Invoice, reply: Sample["reply"] = () => says(printed)): Sample => ({
  name,
  text: print(printed),
  reply,
});

const paper = invoice("Alder Paper", "AP-2041", { "Copy paper, 20 reams": 9800, Envelopes: 2200 }, 2400, 14400);
const freight = invoice("Birchline Freight", "BF-7730", { "Two pallets to Ghent": 41000 }, 8200, 49200);
const hosting = invoice("Cobalt Hosting", "CH-0915", { Servers: 186000, Backups: 14000 }, 40000, 240000);
const smudged = invoice("Birchline Freight", "BF-7741", { "St0rage, 3 w..ks": 15000 }, 3000, 18000);

export const SAMPLES: Sample[] = [
  sample("clean", paper),
  sample("malformed reply", freight, ({ messages }) =>
    messages.some(({ role }) => role === "assistant")
      ? says(freight)
      : { ...says(freight), text: JSON.stringify(freight).replace(/}$/, ",}") },
  ),
  sample("wrong totals", invoice("Alder Paper", "AP-2042", { Toner: 16000, Labels: 4000 }, 4000, 26000)),
  sample("unknown vendor", invoice("Dunmore Advisory", "DA-0007", { Consulting: 500000 }, 100000, 600000)),
  sample("fallback misreads", hosting, ({ format }) =>
    format === "anthropic"
      ? says({ ...hosting, taxCents: 4000 })
      : { error: { status: 503, headers: { "retry-after-ms": "50" } } },
  ),
  sample("low confidence", smudged, () => says({ ...smudged, confidence: 0.55 })),
  sample("sent twice", paper),
];

export const script: Script = (request) => {
  const text = request.messages.find(({ role }) => role === "user")?.text;
  const known = SAMPLES.find((candidate) => candidate.text === text);
  return known?.reply(request) ?? { error: { status: 400, message: "The scripted model knows only the samples" } };
};
