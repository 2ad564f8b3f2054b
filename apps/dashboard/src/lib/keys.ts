import { useEffect, useEffectEvent } from "react";

export const isTyping = ({ target }: Event): boolean =>
  target instanceof Element && target.closest("input, textarea, select, [role=dialog], [role=menu]") !== null;

/** Single-key shortcuts for the page, silent while the user types or a menu is open. Return `false` to pass a key on. */
export function useKeys(handlers: Record<string, (event: KeyboardEvent) => unknown>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return;
    if (isTyping(event)) return;
    const handler = handlers[event.key];
    if (handler && handler(event) !== false) event.preventDefault();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKey);
    return () => window.removeEventListener("keydown", onKey);
  }, []);
}
