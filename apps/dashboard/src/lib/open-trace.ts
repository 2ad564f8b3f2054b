import { runExistsRoute } from "@toolglass/core/api/runs";
import { useRouter } from "next/navigation";
import { client } from "./data.ts";
import { traceIdIn } from "./trace-id.ts";
import { useView } from "./view.tsx";

/**
 * Gives a function that opens the run whose trace id a text holds, and says whether it did. Sessions, orders and hashes
 * have 32 hex digits too, so an id that no run has is left to be searched for.
 */
export function useOpenTrace(): (text: string) => Promise<boolean> {
  const router = useRouter();
  const { runHref } = useView();
  return async (text) => {
    const traceId = traceIdIn(text);
    if (!traceId) return false;
    // On a failure, the run's page says what went wrong.
    const { exists } = await client.call(runExistsRoute, { traceId }).catch(() => ({ exists: true }));
    if (exists) router.push(runHref(traceId));
    return exists;
  };
}
