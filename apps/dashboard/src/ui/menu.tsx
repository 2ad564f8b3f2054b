import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

/** `children` is the button that opens it. */
export function Menu({ items, children }: { items: Record<string, () => unknown>; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{children}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} className="popup min-w-40">
          {Object.entries(items).map(([label, act]) => (
            <DropdownMenu.Item key={label} className="option" onSelect={act}>
              {label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface SegmentsProps<T extends string> {
  label: string;
  options: readonly (readonly [value: T, label: string])[];
  value: T;
  onChange: (value: NoInfer<T>) => unknown;
}

/** One choice of a few, all in view. */
export function Segments<T extends string>({ label, options, value, onChange }: SegmentsProps<T>) {
  return (
    <fieldset aria-label={label} className="flex w-fit min-w-0 max-w-full overflow-x-auto rounded-md bg-hover p-0.5">
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
          className="h-6 shrink-0 rounded px-2.5 font-medium text-muted text-xs hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs"
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}
