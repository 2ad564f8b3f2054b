import { sum } from "@toolglass/core/sum";
import { EyeOff } from "lucide-react";
import { useRows, useTotals } from "../../lib/data.ts";
import { formatCount, plural } from "../../lib/format.ts";
import { useView } from "../../lib/view.tsx";
import { Link } from "../../ui/link.tsx";

type Spot = "withResult" | "withSchema" | "withToolList" | "unlinked";

/** Below this share, a gap is the odd cut or invented call and no setting would close it. */
const NOTABLE = 0.1;

/** Says which of a page's numbers may be too low because the telemetry hides something. */
export function BlindSpots({ of }: { of: Spot[] }) {
  const { href } = useView();
  const tools = useTotals({ source: "toolCalls", measures: ["calls", "rated", "withSchema", "withToolList"] }).data;
  const unlinked = useTotals({ source: "runs", measures: ["unlinked"] }).data?.unlinked;
  const replies = useRows({ source: "modelCalls", by: ["service"], measures: ["calls", "withReply"] }).data ?? [];
  const callers = useRows({ source: "toolCalls", by: ["service"], measures: ["calls"] }).data;
  // A service that sends neither replies nor tool spans may be calling tools unseen.
  const dark =
    callers &&
    sum(replies, ({ service, calls, withReply }) =>
      withReply || callers.some((row) => row.service === service) ? 0 : calls,
    );
  const calls = tools?.calls ?? 0;
  function gap(seen: number | null | undefined, what: string) {
    const hidden = calls - (seen ?? 0);
    return hidden > calls * NOTABLE && `${what} not visible for ${formatCount(hidden)} of ${plural(calls, "call")}.`;
  }
  const spots: Record<Spot, string | false> = {
    withResult: gap(tools?.rated, "Outcomes are"),
    withSchema: gap(tools?.withSchema, "Invalid arguments are"),
    withToolList: gap(tools?.withToolList, "Invented names are"),
    unlinked:
      Boolean(unlinked) && `Retries and sequences are not visible for ${plural(unlinked, "unlinked model call")}.`,
  };
  const notes = [
    dark && `Replies, and any tool calls in them, are not visible for ${plural(dark, "model call")}.`,
    ...of.map((spot) => spots[spot]),
  ].filter(Boolean);
  if (notes.length === 0) return null;
  return (
    <p className="flex gap-2 rounded-lg border bg-sunken px-4 py-2 text-soft text-xs">
      <EyeOff className="mt-0.5" />
      <span>
        {notes.join(" ")}{" "}
        <Link className="link" href={href("/telemetry")}>
          See what would show them
        </Link>
      </span>
    </p>
  );
}
