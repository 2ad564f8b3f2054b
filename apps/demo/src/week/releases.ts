import { HOUR } from "@toolglass/core/durations";
import type { Release } from "../shop/visit.ts";

const first: Release = {
  version: "2.12.0",
  freePlanModel: "gpt-4.1-mini",
  newTriageShare: 0,
  breaksCardRefunds: false,
};
const cheaperModel = { ...first, version: "2.13.0", freePlanModel: "gpt-4.1-nano" };
const newTriage = { ...cheaperModel, version: "2.14.0", newTriageShare: 0.7 };
const newPayments = { ...newTriage, version: "2.15.0", breaksCardRefunds: true };

/** Each release of the support agent causes one incident. Newest first, with its age in hours. */
const RELEASES = [
  [newPayments, 9],
  [newTriage, 54],
  [cheaperModel, 100],
] as const;

export const releaseAt = (ageMs: number): Release => RELEASES.find(([, hours]) => ageMs < hours * HOUR)?.[0] ?? first;
