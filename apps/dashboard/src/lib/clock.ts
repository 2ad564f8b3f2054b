import { useSyncExternalStore } from "react";

// One "now" for the whole page, so that every panel asks about the same range. It moves only on a refresh.
let now = Date.now();
const listeners = new Set<() => void>();

export const clockNow = (): number => now;

export function advanceClock(): void {
  now = Date.now();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useNow = (): number => useSyncExternalStore(subscribe, clockNow, clockNow);
