import stringWidth from "string-width";
import { shorten } from "./format.ts";
import { clean, type Line, type Tone } from "./print.ts";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => string;
  right?: boolean;
}

const CELL_LENGTH = 64;
const LAST_CELL_LENGTH = 160;

export const left = <Row>(title: string, cell: Column<Row>["cell"]): Column<Row> => ({ title, cell });
export const right = <Row>(title: string, cell: Column<Row>["cell"]): Column<Row> => ({ title, cell, right: true });

/** A header and one line a row. The last column may be long, since nothing has to line up after it. */
export function table<Row>(
  rows: readonly Row[],
  columns: Column<Row>[],
  tone?: (row: Row) => Tone | undefined,
): Line[] {
  const laidOut = columns.map(({ title, cell, right }, index) => {
    const length = index === columns.length - 1 ? LAST_CELL_LENGTH : CELL_LENGTH;
    const cells = [title.toUpperCase(), ...rows.map((row) => clean(shorten(cell(row), length)))];
    const width = cells.reduce((widest, text) => Math.max(widest, stringWidth(text)), 0);
    return cells.map((text) => {
      const padding = " ".repeat(width - stringWidth(text));
      return right ? padding + text : text + padding;
    });
  });
  const lineAt = (index: number) =>
    laidOut
      .map((cells) => cells[index])
      .join("  ")
      .trimEnd();
  return [
    { text: lineAt(0), tone: "bold" },
    ...rows.map((row, index) => ({ text: lineAt(index + 1), tone: tone?.(row) })),
  ];
}
