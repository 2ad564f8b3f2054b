import { clean } from "./print.ts";

const BAR = 24;
const REDRAW_MS = 100;

/** A bar on standard error. In a pipe or a log it draws nothing. */
export function createProgress(stream: NodeJS.WriteStream = process.stderr) {
  let drawn = 0;
  function draw(text: string) {
    if (!stream.isTTY) return;
    stream.cursorTo(0);
    stream.write(text.slice(0, (stream.columns || 80) - 1));
    stream.clearLine(1);
  }
  return {
    /** `share` is between 0 and 1, or undefined when the whole is not known. */
    update(share: number | undefined, label: string): void {
      if (Date.now() - drawn < REDRAW_MS) return;
      drawn = Date.now();
      const done = Math.min(1, share ?? 0);
      const bar = `${"█".repeat(Math.round(done * BAR)).padEnd(BAR, "░")} ${Math.floor(done * 100)}%  `;
      draw((share === undefined ? "" : bar) + clean(label));
    },
    clear: () => draw(""),
  };
}
