import { ApiError } from "@toolglass/core/api/client";
import { TriangleAlert } from "lucide-react";
import { createContext, type ReactNode, useState } from "react";
import type { Loadable } from "../lib/data.ts";
import { Ago } from "./numbers.tsx";

/** Lets a table put its export menu in the header of its panel. */
export const PanelContext = createContext<{ title: string; slot: HTMLElement | null }>({ title: "table", slot: null });

interface PanelProps {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** A titled section. Its body has no padding, so that tables run edge to edge: wrap other content in `p-4`. */
export function Panel({ title, hint, actions, className = "", children }: PanelProps) {
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  return (
    <section aria-label={title} className={`flex min-w-0 flex-col overflow-hidden rounded-lg border ${className}`}>
      <header className="flex min-h-10 flex-wrap items-center gap-x-2 border-b py-1 pr-2 pl-4">
        <h2 className="font-semibold">{title}</h2>
        <div className="min-w-0 flex-1 truncate text-muted text-xs max-sm:invisible">{hint}</div>
        {actions}
        <div ref={setSlot} className="flex empty:hidden" />
      </header>
      <PanelContext value={{ title, slot }}>{children}</PanelContext>
    </section>
  );
}

export function describeError(error: Error): { title: string; detail: string } {
  if (!(error instanceof ApiError))
    return { title: "Collector unreachable", detail: "The request got no answer. Is Toolglass still running?" };
  const title = { 503: "Storage unavailable", 404: "Not found" }[error.status] ?? "This query failed";
  return { title, detail: error.message };
}

interface LoadedProps<T> {
  query: Loadable<T>;
  /** Of the placeholder, in pixels: about that of the content. */
  height?: number;
  children: (data: T) => ReactNode;
}

/** Loading, failed and stale states for one request. Content is drawn only from a real answer. */
export function Loaded<T>({ query, height = 160, children }: LoadedProps<T>) {
  const failure = query.error && describeError(query.error);
  const retry = (
    <button type="button" className="button" onClick={() => query.refetch()}>
      Try again
    </button>
  );
  if (query.data !== undefined)
    return (
      <>
        {failure && (
          <p role="status" className="col-span-full flex items-center gap-2 bg-warn-wash px-4 py-1.5 text-warn text-xs">
            <TriangleAlert />
            <span className="flex-1">
              {failure.title}. Showing data from <Ago time={query.dataUpdatedAt} />.
            </span>
            {retry}
          </p>
        )}
        {children(query.data)}
      </>
    );
  if (failure)
    return (
      <div
        role="alert"
        style={{ minHeight: height }}
        className="grid place-content-center justify-items-center gap-1 p-4"
      >
        <p className="flex items-center gap-1.5 font-medium text-bad">
          <TriangleAlert /> {failure.title}
        </p>
        <p className="wrap-anywhere mb-1 max-w-lg text-center text-muted">{failure.detail}</p>
        {retry}
      </div>
    );
  return (
    <div role="status" aria-label="Loading" aria-busy style={{ height }} className="p-3">
      <div className="h-full rounded-md bg-sunken motion-safe:animate-pulse" />
    </div>
  );
}
