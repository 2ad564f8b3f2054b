import { ArrowDown, ArrowUp, Download } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, type SyntheticEvent, useContext, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { type Cell, download, toCsv } from "../lib/export.ts";
import { DASH, formatCount } from "../lib/format.ts";
import { Link } from "./link.tsx";
import { Menu } from "./menu.tsx";
import { PanelContext } from "./panel.tsx";
import { rememberRow, useRowKeys } from "./row-keys.ts";

export interface Column<T> {
  /** Unique in its table. */
  header: string;
  hint?: string;
  /** Sorts and exports the column, and is shown when there is no `cell`. */
  value?: (row: T) => Cell;
  cell?: (row: T) => ReactNode;
  /** Right-aligned, and sorted largest first. */
  numeric?: boolean;
  /** Takes the spare width and truncates. */
  grow?: boolean;
  /** Left out on screens narrower than this. */
  from?: keyof typeof HIDDEN;
  /** Only in exports. */
  exportOnly?: boolean;
}

interface TableProps<T> {
  rows: readonly T[];
  columns: readonly Column<T>[];
  rowKey: (row: T) => string;
  /** Where a click or Enter goes. The first cell becomes that link, so it must hold no other. */
  rowHref?: (row: T) => string;
  /** Header of the column to sort by at first. Default: the order given. */
  sortBy?: string;
  /** Rows shown before "Show more". */
  pageSize?: number;
  /** `j` and `k` start here when the page has several tables. */
  main?: boolean;
  /** The most rows that were asked for. A table that has that many says that there may be more. */
  limit?: number;
  empty?: ReactNode;
}

const HIDDEN = { sm: "max-sm:hidden", md: "max-md:hidden", lg: "max-lg:hidden", xl: "max-xl:hidden" };

const cellClass = <T,>({ numeric, grow, from }: Column<T>) =>
  `whitespace-nowrap px-2.5 first:pl-4 last:pr-4 ${numeric ? "text-right" : "text-left"} ${
    grow ? "w-full min-w-36 max-w-0 truncate" : ""
  } ${from ? HIDDEN[from] : ""}`;

/** Unknown values go last in either direction. */
function sortRows<T>(rows: readonly T[], value: (row: T) => Cell, descending: boolean): T[] {
  return rows.toSorted((first, second) => {
    const [a, b] = [value(first) ?? null, value(second) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "string" ? a.localeCompare(String(b), "en", { numeric: true }) : Number(a) - Number(b);
    return descending ? -order : order;
  });
}

function ExportMenu<T>({ rows, columns }: Pick<TableProps<T>, "rows" | "columns">) {
  const { title, slot } = useContext(PanelContext);
  const name = `toolglass-${title.toLowerCase().replace(/\W+/g, "-")}`;
  const exported = columns.filter((column) => column.value);
  const entries = () => rows.map((row) => exported.map(({ header, value }) => [header, value?.(row) ?? null] as const));
  const csv = () =>
    toCsv([exported.map(({ header }) => header), ...entries().map((row) => row.map(([, cell]) => cell))]);
  const items = {
    // Without the byte-order mark, Excel misreads UTF-8.
    "Export as CSV": () => download(`${name}.csv`, `\ufeff${csv()}`),
    "Export as JSON": () => download(`${name}.json`, JSON.stringify(entries().map(Object.fromEntries), null, 2)),
  };
  const menu = (
    <Menu items={items}>
      <button type="button" className="button-quiet" aria-label={`Export ${title}`} title="Export">
        <Download />
      </button>
    </Menu>
  );
  return slot && createPortal(menu, slot);
}

export function Table<T>(props: TableProps<T>) {
  const { rows, columns, rowKey, rowHref, sortBy, pageSize = 50, main, limit, empty } = props;
  const router = useRouter();
  const table = useRef<HTMLTableElement>(null);
  const [sort, setSort] = useState({ header: sortBy, flipped: false });
  const [extra, setExtra] = useState(0);
  useRowKeys(table);
  if (rows.length === 0) return empty;

  const sorter = columns.find((column) => column.header === sort.header);
  const descending = Boolean(sorter?.numeric) !== sort.flipped;
  const sorted = sorter?.value ? sortRows(rows, sorter.value, descending) : rows;
  const visible = columns.filter((column) => !column.exportOnly);
  const shown = sorted.slice(0, pageSize + extra);

  function open(event: SyntheticEvent, row: T) {
    rememberRow(rowKey(row));
    const onControl = event.target instanceof Element && event.target.closest("a, button, input, summary, [role=menu]");
    if (rowHref && !onControl && !getSelection()?.toString()) router.push(rowHref(row));
  }

  return (
    <>
      <ExportMenu rows={sorted} columns={columns} />
      <div className="relative overflow-x-auto">
        <table ref={table} data-keys={rowHref && (main ? "main" : "")} className="w-full">
          <thead>
            <tr className="h-8 text-muted text-xs">
              {visible.map((column) => (
                <th
                  key={column.header}
                  title={column.hint}
                  aria-sort={column === sorter ? (descending ? "descending" : "ascending") : undefined}
                  className={`font-medium ${cellClass(column)}`}
                >
                  {column.value ? (
                    <button
                      type="button"
                      onClick={() => setSort({ header: column.header, flipped: column === sorter && !sort.flipped })}
                      className={`inline-flex h-6 items-center gap-0.5 hover:text-ink ${column.numeric ? "flex-row-reverse" : ""}`}
                    >
                      {column.header}
                      {column === sorter && (descending ? <ArrowDown /> : <ArrowUp />)}
                    </button>
                  ) : (
                    column.header
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <tr
                key={rowKey(row)}
                data-row={rowKey(row)}
                tabIndex={-1}
                onClick={(event) => open(event, row)}
                onKeyDown={(event) => event.key === "Enter" && open(event, row)}
                className={`h-9 scroll-mt-24 border-t -outline-offset-2 hover:bg-sunken focus-visible:bg-sunken ${rowHref ? "cursor-pointer" : ""}`}
              >
                {visible.map((column, index) => {
                  const value = column.value?.(row);
                  const content = column.cell ? column.cell(row) : (value ?? DASH);
                  const title = column.grow && typeof value === "string" ? value : undefined;
                  return (
                    <td key={column.header} title={title} className={cellClass(column)}>
                      {index === 0 && rowHref ? <Link href={rowHref(row)}>{content}</Link> : content}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {shown.length === limit && (
        <p className="border-t px-4 py-1.5 text-muted text-xs">Only the top {formatCount(limit)}.</p>
      )}
      {shown.length < rows.length && (
        <button
          type="button"
          className="mt-auto h-8 w-full border-t text-muted text-xs hover:bg-sunken hover:text-ink"
          onClick={() => setExtra(extra + 100)}
        >
          Show more ({formatCount(rows.length - shown.length)} left)
        </button>
      )}
    </>
  );
}
