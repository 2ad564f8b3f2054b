import type { ScriptedReply } from "../model/script.ts";
import { writeListing } from "../shop/catalog.ts";
import { assessReturn } from "../shop/returns.ts";
import type { Order } from "../shop/visit.ts";
import { type App, json, type Story } from "./story.ts";

const returns: App = {
  service: "returns-desk",
  version: "1.8.3",
  team: "finance",
  project: "returns",
  handle: assessReturn,
};
const catalog: App = {
  service: "catalog-writer",
  version: "0.4.1",
  team: "growth",
  project: "catalog",
  handle: writeListing,
};

const cents = (dollars: number) => Math.round(dollars * 100) / 100;
const RATE_LIMITED = { error: { status: 429, message: "This request would exceed your rate limit" } };

function assessment({ price }: Order, forgetsFee: boolean): ScriptedReply {
  const fee = cents(price * 0.15);
  return json({ condition: "worn", fee, refund: forgetsFee ? price : cents(price - fee) });
}

const returned = (weight: number, { rateLimited = false, forgetsFee = false } = {}): Story => ({
  app: returns,
  weight,
  text: ({ id, item, price }) => `Order ${id}: one ${item}, sold for $${price}, came back with signs of use.`,
  script:
    ({ order }) =>
    ({ format }) =>
      rateLimited && format === "anthropic" ? RATE_LIMITED : assessment(order, forgetsFee),
});

const listing = (weight: number, reply: (order: Order) => ScriptedReply): Story => ({
  app: catalog,
  weight,
  text: ({ item, price }) => `Product: ${item}. Price: $${price}.`,
  script:
    ({ order }) =>
    () =>
      reply(order),
});

const BULLETS = ["Packs small", "Made from recycled materials"];

export const OTHER_STORIES = {
  assessment: returned(16),
  fallback: returned(1.2, { rateLimited: true }),
  wrongFallback: returned(0.8, { rateLimited: true, forgetsFee: true }),
  listing: listing(11, ({ item }) => json({ title: `Harbor ${item}`, bullets: BULLETS })),
  cutListing: listing(0.4, ({ item }) => ({ text: `{"title":"Harbor ${item}","bullets":["Packs sm`, cutOff: true })),
  chattyListing: listing(0.3, ({ item }) => ({ text: `Sure! Here is a listing for the ${item}:` })),
};
