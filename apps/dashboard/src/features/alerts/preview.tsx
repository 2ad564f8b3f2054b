import { useQuery } from "@tanstack/react-query";
import { alertPreviewRoute, type Stretch } from "@toolglass/core/api/alerts";
import type { OutputOf } from "@toolglass/core/api/route";
import { useEffect, useState } from "react";
import { client } from "../../lib/data.ts";
import { formatMs, formatTime, plural } from "../../lib/format.ts";
import { useView } from "../../lib/view.tsx";
import { Link } from "../../ui/link.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";

const TYPING_PAUSE_MS = 400;
const MOST_LISTED = 10;
const DAYS = [0, 1, 2, 3, 4, 5, 6];

function Week({ from, to, alerts, count, condition, blindSpot }: OutputOf<typeof alertPreviewRoute>) {
  const { zone } = useView();
  const share = (ms: number) => `${(100 * ms) / (to - from)}%`;
  const keyOf = (alert: Stretch) => `${alert.from} ${alert.summary} ${alert.path}`;
  return (
    <div className="grid grid-cols-1 gap-3 p-4">
      <div>
        <p role="status" className="font-semibold text-base">
          {count > 0 ? `It would have fired ${plural(count, "time")}` : "It would not have fired"}
        </p>
        <p className="wrap-anywhere text-soft">Its condition: {condition}.</p>
        {blindSpot && <p className="wrap-anywhere text-warn">It could not fire now. {blindSpot.reason}</p>}
      </div>
      <div aria-hidden>
        <div className="relative h-7 overflow-hidden rounded bg-sunken">
          {alerts.map((alert) => (
            <div
              key={keyOf(alert)}
              title={alert.summary}
              style={{
                right: share(to - (alert.to ?? alert.from)),
                width: share((alert.to ?? alert.from) - alert.from),
              }}
              className="absolute inset-y-0 min-w-1 bg-fill-bad opacity-70"
            />
          ))}
        </div>
        <div className="grid grid-cols-7 text-muted text-xs">
          {DAYS.map((day) => (
            <span key={day} className="truncate border-l pl-1">
              {7 - day}d ago
            </span>
          ))}
        </div>
      </div>
      <ul className="divide-y empty:hidden">
        {alerts.slice(0, MOST_LISTED).map((alert) => (
          <li key={keyOf(alert)} className="flex flex-wrap gap-x-4 py-1.5">
            <span className="w-52 shrink-0 text-muted tabular-nums">
              {formatTime(alert.from, zone)}
              {alert.to !== null && `, for ${formatMs(alert.to - alert.from)}`}
            </span>
            <Link href={alert.path} target="_blank" className="link-quiet wrap-anywhere flex-1 basis-64">
              {alert.summary}
            </Link>
          </li>
        ))}
        {count > MOST_LISTED && <li className="py-1.5 text-muted">And {count - MOST_LISTED} before those</li>}
      </ul>
    </div>
  );
}

/** When a valid rule would have fired. Its name and destinations make no difference to that. */
export function Preview({ definition }: { definition: Record<string, unknown> }) {
  const typed = JSON.stringify({ ...definition, name: "Draft", to: undefined, severity: undefined });
  const [settled, settle] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => settle(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const preview = useQuery({
    queryKey: [alertPreviewRoute.path, typed],
    queryFn: ({ signal }) => client.call(alertPreviewRoute, { rule: JSON.parse(typed) }, signal),
    enabled: typed === settled,
    meta: { still: true },
  });
  return (
    <Panel title="In the last 7 days">
      <Loaded query={preview}>{(week) => <Week {...week} />}</Loaded>
    </Panel>
  );
}
