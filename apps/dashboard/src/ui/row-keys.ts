import { type RefObject, useEffect } from "react";
import { useKeys } from "../lib/keys.ts";

// The row that was last opened on each page, so that coming back lands on it.
const opened = new Map<string, string>();
const pageKey = () => location.pathname + location.search;

export const rememberRow = (key: string) => opened.set(pageKey(), key);

const rowsOf = (table: HTMLElement | null) => [...(table?.querySelectorAll<HTMLElement>("tr[data-row]") ?? [])];

/** `j` and `k` move the focus through the table that has it, else the page's main one, else its first. */
export function useRowKeys(table: RefObject<HTMLTableElement | null>): void {
  const move = (by: number) => () => {
    const active =
      document.activeElement?.closest("table[data-keys]") ??
      document.querySelector("table[data-keys=main]") ??
      document.querySelector("table[data-keys]");
    if (active !== table.current) return false;
    const rows = rowsOf(table.current);
    const index = rows.findIndex((row) => row.contains(document.activeElement));
    return rows[Math.max(0, index + by)]?.focus();
  };
  useKeys({ j: move(1), k: move(-1) });

  useEffect(() => {
    const key = opened.get(pageKey());
    rowsOf(table.current)
      .find((row) => row.dataset.row === key)
      ?.focus();
  }, [table]);
}
