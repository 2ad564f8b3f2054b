import type { Alert, Delivery } from "@toolglass/core/api/alerts";
import { groupBy } from "@toolglass/core/group-by";
import { HOUR_MS } from "../store/slice-format.ts";
import type { Failure } from "./send.ts";

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 300_000;
const GIVE_UP_MS = 24 * HOUR_MS;

export interface Waiting {
  alert: Alert;
  delivery: Delivery;
}

/** Each alert's next message for each destination, oldest first. "Cleared" waits behind "firing". */
export function waitingIn(alerts: Iterable<Alert>): Waiting[] {
  return [...alerts]
    .sort((one, other) => one.firedAt - other.firedAt)
    .flatMap((alert) => {
      const pending = alert.deliveries.filter(({ status }) => status === "pending");
      const queues = groupBy(pending, ({ destination }) => destination).values();
      return Array.from(queues, ([delivery]) => ({ alert, delivery }));
    });
}

/** Any failure is tried again, since even a refused key can be mended within the day. */
export function afterAttempt({ alert, delivery }: Waiting, failure: Failure | undefined, now: number): Delivery {
  const tried = { ...delivery, attempts: delivery.attempts + 1, at: now, error: failure?.error ?? null };
  if (!failure) return { ...tried, status: "delivered" };
  const since = delivery.event === "cleared" ? (alert.clearedAt ?? now) : alert.firedAt;
  if (now - since >= GIVE_UP_MS) return { ...tried, status: "failed" };
  const pause = Math.max(FIRST_PAUSE_MS * 2 ** delivery.attempts, failure.retryAfterMs ?? 0);
  return { ...tried, at: now + Math.min(pause, LONGEST_PAUSE_MS) };
}
