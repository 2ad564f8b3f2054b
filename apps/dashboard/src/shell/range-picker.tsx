import { Check, ChevronDown, Clock } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { formatTime, fromWallClock, toWallClock, zoneName } from "../lib/format.ts";
import { useKeys } from "../lib/keys.ts";
import { PRESET_NAMES, PRESETS } from "../lib/range.ts";
import { useView } from "../lib/view.tsx";

function ExactTimes({ close }: { close(): void }) {
  const { range, zone, set, setRange } = useView();
  const [times, setTimes] = useState({ From: toWallClock(range.from, zone), To: toWallClock(range.to, zone) });
  const backwards = times.From >= times.To;
  function apply() {
    void setRange({ from: fromWallClock(times.From, zone), to: fromWallClock(times.To, zone) });
    close();
  }
  return (
    <form action={apply} className="grid content-start gap-2 p-2 text-muted text-xs">
      {(["From", "To"] as const).map((end) => (
        <label key={end} className="grid gap-1">
          {end}
          <input
            type="datetime-local"
            step={1}
            required
            min="1970-01-02T00:00"
            max="9999-01-01T00:00"
            value={times[end]}
            onChange={(event) => setTimes({ ...times, [end]: event.target.value })}
            className="field text-ink"
          />
        </label>
      ))}
      <label className="grid gap-1">
        Time zone
        <select className="field w-48 text-ink" value={zone} onChange={(event) => set({ tz: event.target.value })}>
          {[...new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {backwards && <p className="text-bad">The end must be after the start.</p>}
      <button type="submit" disabled={backwards} className="button-primary mt-1">
        Pin these times
      </button>
    </form>
  );
}

export function RangePicker() {
  const { preset, range, zone, setPreset } = useView();
  const [open, setOpen] = useState(false);
  useKeys({ t: () => setOpen(true) });
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger className="button" title="Time range (t)">
        <Clock />
        {preset ? PRESETS[preset].label : `${formatTime(range.from, zone)} – ${formatTime(range.to, zone)}`}
        <span className="font-normal text-muted">{zoneName(range.to, zone)}</span>
        <ChevronDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Time range"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="popup flex gap-1"
        >
          <div className="w-36 border-r pr-1">
            {PRESET_NAMES.map((name) => (
              <Popover.Close key={name} className="option justify-between" onClick={() => setPreset(name)}>
                {PRESETS[name].label} {name === preset && <Check />}
              </Popover.Close>
            ))}
          </div>
          <ExactTimes key={zone} close={() => setOpen(false)} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
