import type { Check } from "@toolglass/guard";
import { z } from "zod";

const cents = (what: string) => z.int().describe(`${what}, in cents, as printed`);

export const Invoice = z.object({
  vendor: z.string().describe("The sender's name, as printed"),
  number: z.string().describe("The invoice number"),
  currency: z.enum(["EUR", "USD", "GBP"]).describe("The currency of all amounts"),
  lines: z
    .array(z.object({ item: z.string().describe("What was sold"), amountCents: cents("The line's amount") }))
    .min(1)
    .describe("The invoice's lines, without tax and totals"),
  taxCents: cents("The tax"),
  totalCents: cents("The total"),
  confidence: z.number().min(0).max(1).describe("How sure you are of every field, from 0 to 1"),
});
export type Invoice = z.output<typeof Invoice>;

export const money = (cents: number): string => (cents / 100).toFixed(2);

/** A sum that fails is the vendor's mistake if every amount is printed on the invoice, and the model's if not. */
export const addsUp =
  (text: string): Check<Invoice> =>
  ({ lines, taxCents, totalCents }) => {
    const amounts = [...lines.map((line) => line.amountCents), taxCents];
    const sum = amounts.reduce((total, amount) => total + amount);
    if (sum === totalCents) return;
    const mismatch = `The lines and tax add up to ${money(sum)}, not ${money(totalCents)}`;
    const printed = new Set(text.match(/\d[\d.,]*\d/g)?.map((amount) => Number(amount.replace(/\D/g, ""))));
    const misread = [...amounts, totalCents].some((amount) => !printed.has(Math.abs(amount)));
    return misread ? { review: `${mismatch}, and an amount was misread` } : { reject: mismatch };
  };
