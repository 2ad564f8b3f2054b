import { useQueryClient } from "@tanstack/react-query";
import { createContext, type ReactNode, useContext, useEffect, useState } from "react";
import { advanceClock } from "../lib/clock.ts";

const REFRESH_MS = 15_000;

const LiveContext = createContext({ live: true, toggle() {} });

export function LiveProvider({ children }: { children: ReactNode }) {
  const queries = useQueryClient();
  const [live, setLive] = useState(true);
  useEffect(() => {
    if (!live) return;
    function refresh() {
      if (document.hidden) return;
      advanceClock();
      // A slow query is left to finish, or it would be restarted for ever.
      void queries.invalidateQueries({ predicate: (query) => !query.meta?.still }, { cancelRefetch: false });
    }
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    document.addEventListener("visibilitychange", refresh);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", refresh);
    };
  }, [live, queries]);
  return <LiveContext value={{ live, toggle: () => setLive(!live) }}>{children}</LiveContext>;
}

export function LiveButton() {
  const { live, toggle } = useContext(LiveContext);
  const title = live ? `Refreshes every ${REFRESH_MS / 1000} s. Click to pause` : "Click to resume";
  return (
    <button type="button" className="button" title={title} onClick={toggle}>
      <span className={`size-1.5 rounded-full ${live ? "bg-fill-good" : "bg-muted"}`} />
      {live ? "Live" : "Paused"}
    </button>
  );
}
