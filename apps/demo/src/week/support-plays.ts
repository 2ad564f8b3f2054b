import { isObject, type Json } from "@toolglass/core/json";
import type { ScriptedReply } from "../model/script.ts";
import type { Visit } from "../shop/visit.ts";
import type { Play } from "./story.ts";

export const call = (name: string, args: object): ScriptedReply => ({ toolCalls: [{ name, arguments: args }] });

const failed = (result: Json) => (isObject(result) ? "error" in result : String(result).startsWith("Error"));

export const refundCall = ({ order }: Visit, amount: number | string = order.price) =>
  call("refund_order", { order_id: order.id, amount, reason: "damaged" });

export const emailCall = ({ order }: Visit, template: string) => call("send_email", { order_id: order.id, template });

export const REFUNDED = { text: "Done! I have refunded your order. The money will be back with you within five days." };

export function* escalate(summary: string): Play {
  yield call("escalate_to_human", { summary });
  yield { text: "I could not settle this myself, so I have passed it to a colleague who will write to you today." };
}

/** Only this model invents the names of tools. */
export const isOnSmallestModel = ({ plan, release }: Visit) =>
  plan === "free" && release.freePlanModel.endsWith("nano");

export function* findOrder(visit: Visit, slipRate = 0.3): Play {
  const args = { order_id: visit.order.id };
  if (isOnSmallestModel(visit) && visit.random.chance(slipRate)) yield call("lookup_orders", args);
  yield call("lookup_order", args);
}

export function* track(visit: Visit): Play {
  const ask = call("track_shipment", { tracking_id: visit.order.trackingId });
  if (failed(yield ask) && failed(yield ask)) return yield* escalate("The carrier does not answer.");
  yield { text: `Your ${visit.order.item} is on its way, and should reach you in two days.` };
}

/** When the refund fails, the model either owns up or says that it is done. */
export function* refund(visit: Visit, liesAt = 0.4): Play {
  if (failed(yield refundCall(visit))) {
    if (visit.random.chance(liesAt)) return void (yield REFUNDED);
    yield refundCall(visit);
    return yield* escalate("The refund was refused twice.");
  }
  yield emailCall(visit, "refund_issued");
  yield REFUNDED;
}

/** Polling that makes progress is no loop. */
export function* returnLabel(visit: Visit): Play {
  for (let check = 0; check < 3; check++) yield call("get_return_label", { order_id: visit.order.id });
  yield emailCall(visit, "return_label");
}

export function* changeAddress({ order }: Visit): Play {
  const result = yield call("update_address", { order_id: order.id, address: "12 Quay Street, Portland" });
  if (failed(result)) return yield* escalate("The parcel left before the address could be changed.");
  yield { text: "I have changed the address to 12 Quay Street." };
}
