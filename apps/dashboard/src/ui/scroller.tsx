import type { ComponentProps } from "react";

/** A region that scrolls by itself, with the keyboard too. */
export function Scroller({ label, className = "", ...rest }: ComponentProps<"section"> & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari cannot otherwise scroll it by keyboard
    <section aria-label={label} tabIndex={0} className={`relative min-h-0 overflow-auto ${className}`} {...rest} />
  );
}
