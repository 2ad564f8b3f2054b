import type { Json } from "@toolglass/core/json";
import type { ScriptedReply, ScriptedRequest } from "../model/script.ts";
import type { Order, Visit } from "../shop/visit.ts";

export interface App {
  service: string;
  /** Default: the support agent's release at the time. */
  version?: string;
  team: string;
  project: string;
  handle(visit: Visit): Promise<unknown>;
}

/** The model's side of a conversation. It yields a reply, and gets back the result of the tool that it called. */
export type Play<Result = void> = Generator<ScriptedReply, Result, Json>;

/** One kind of run: what is asked, and how the model behaves. */
export interface Story {
  app: App;
  /** How often it happens, against the other stories. */
  weight: number;
  text(order: Order): string;
  paidWith?: Order["paidWith"];
  plan?: Visit["plan"];
  script(visit: Visit): (request: ScriptedRequest) => ScriptedReply;
}

export const json = (value: object): ScriptedReply => ({ text: JSON.stringify(value) });
