import { Output } from "../otlp/cursor.ts";

// Writes ClickHouse's Native format: whole columns, which it takes in with almost no parsing.

export interface Column<Row> {
  type: string;
  /** Labels are preceded by the version of their encoding, which in a list stands before the offsets. */
  isLabel?: boolean;
  write(out: Output, rows: readonly Row[]): void;
}

export type Columns<Row> = Record<string, Column<Row>>;

type Get<Row, Value> = (row: Row) => Value;
type NumberArray = Uint16Array | Uint32Array | Float32Array | Float64Array;

const append = (out: Output, values: NumberArray | Uint8Array) => out.copy(Buffer.from(values.buffer));

const numbers =
  (type: string, Values: new (length: number) => NumberArray) =>
  <Row>(get: Get<Row, number>): Column<Row> => ({
    type,
    write(out, rows) {
      const values = new Values(rows.length);
      for (let index = 0; index < rows.length; index++) values[index] = get(rows[index] as Row);
      append(out, values);
    },
  });

export const uint16 = numbers("UInt16", Uint16Array);
export const uint32 = numbers("UInt32", Uint32Array);
export const float32 = numbers("Float32", Float32Array);
export const float64 = numbers("Float64", Float64Array);

export const uint64 = <Row>(get: Get<Row, number>): Column<Row> => ({
  type: "UInt64",
  write(out, rows) {
    for (const row of rows) out.uint64(get(row));
  },
});

export const id16 = <Row>(getHex: Get<Row, string>): Column<Row> => ({
  type: "FixedString(16)",
  write: (out, rows) => out.copy(Buffer.from(rows.map(getHex).join(""), "hex")),
});

export const text = <Row>(get: Get<Row, string | undefined>): Column<Row> => ({
  type: "String",
  write(out, rows) {
    for (const row of rows) out.text(get(row) ?? "");
  },
});

/** Longer names are cut, so that one span cannot fill a page or a rollup. */
export const LONGEST_LABEL = 512;
const UINT32_INDEXES_WITH_OWN_KEYS = 0x602;

/** Text that repeats: a dictionary, and an index for each row. */
export const label = <Row>(get: Get<Row, string | undefined>): Column<Row> => ({
  type: "LowCardinality(String)",
  isLabel: true,
  write(out, rows) {
    if (rows.length === 0) return;
    const dictionary = new Map([["", 0]]);
    const indexes = new Uint32Array(rows.length);
    let [last, lastIndex] = ["", 0];
    for (let row = 0; row < rows.length; row++) {
      const value = get(rows[row] as Row) ?? "";
      if (value !== last) {
        last = value;
        lastIndex = dictionary.get(value) ?? dictionary.set(value, dictionary.size).size - 1;
      }
      indexes[row] = lastIndex;
    }
    out.uint64(UINT32_INDEXES_WITH_OWN_KEYS).uint64(dictionary.size);
    for (const value of dictionary.keys()) out.text(value.slice(0, LONGEST_LABEL));
    append(out.uint64(rows.length), indexes);
  },
});

/** Arrays of one length a row, one for each of `columns`. With a name that ends in a dot, they are a `Nested`. */
export function lists<Row, Item>(
  name: string,
  getItems: Get<Row, readonly Item[]>,
  columns: Columns<Item>,
): Columns<Row> {
  const flattened = new WeakMap<readonly Row[], { items: Item[]; offsets: Buffer }>();
  const flatten = (rows: readonly Row[]) => {
    const [items, offsets] = [[] as Item[], new Output(8 * rows.length)];
    for (const row of rows) {
      for (const item of getItems(row)) items.push(item);
      offsets.uint64(items.length);
    }
    return { items, offsets: offsets.written() };
  };
  const listOf = (column: Column<Item>): Column<Row> => ({
    type: `Array(${column.type})`,
    isLabel: column.isLabel,
    write(out, rows) {
      const flat = flattened.get(rows) ?? flatten(rows);
      flattened.set(rows, flat);
      column.write(out.copy(flat.offsets), flat.items);
    },
  });
  return Object.fromEntries(Object.entries(columns).map(([key, column]) => [name + key, listOf(column)]));
}

export function writeBlock<Row>(out: Output, columns: Columns<Row>, rows: readonly Row[]): void {
  const entries = Object.entries(columns);
  out.varint(entries.length).varint(rows.length);
  for (const [name, column] of entries) {
    out.text(name).text(column.type);
    if (column.isLabel) out.uint64(1);
    column.write(out, rows);
  }
}
