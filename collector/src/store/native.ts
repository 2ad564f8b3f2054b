import { Output } from "@toolglass/telemetry/otlp/cursor";

// Writes ClickHouse's Native format: whole columns, which it takes in with almost no parsing.

/** One column of a block that is being built. Rows are added a few at a time, so that they need not all be kept. */
interface ColumnWriter<Row> {
  add(rows: readonly Row[]): void;
  finish(out: Output): void;
}

export interface Column<Row> {
  type: string;
  /** Labels are preceded by the version of their encoding, which in a list stands before the offsets. */
  isLabel?: boolean;
  writer(): ColumnWriter<Row>;
}

export type Columns<Row> = Record<string, Column<Row>>;

type Get<Row, Value> = (row: Row) => Value;

/** A column whose bytes are those of its rows, one after another. */
const plain = <Row>(type: string, write: (data: Output, rows: readonly Row[]) => void): Column<Row> => ({
  type,
  writer() {
    const data = new Output();
    return { add: (rows) => write(data, rows), finish: (out) => out.copy(data.written()) };
  },
});

type NumberArray = Uint16ArrayConstructor | Uint32ArrayConstructor | Float32ArrayConstructor | Float64ArrayConstructor;

const numbers =
  (type: string, Values: NumberArray) =>
  <Row>(get: Get<Row, number>): Column<Row> =>
    plain(type, (data, rows) => {
      const at = data.claim(rows.length * Values.BYTES_PER_ELEMENT);
      const values = new Values(data.bytes.buffer as ArrayBuffer, at, rows.length);
      for (let index = 0; index < rows.length; index++) values[index] = get(rows[index] as Row);
    });

export const uint16 = numbers("UInt16", Uint16Array);
export const uint32 = numbers("UInt32", Uint32Array);
export const float32 = numbers("Float32", Float32Array);
export const float64 = numbers("Float64", Float64Array);

export const uint64 = <Row>(get: Get<Row, number>): Column<Row> =>
  plain("UInt64", (data, rows) => {
    for (const row of rows) data.uint64(get(row));
  });

export const id16 = <Row>(getHex: Get<Row, string>): Column<Row> =>
  plain("FixedString(16)", (data, rows) => data.copy(Buffer.from(rows.map(getHex).join(""), "hex")));

export const text = <Row>(get: Get<Row, string | undefined>): Column<Row> =>
  plain("String", (data, rows) => {
    for (const row of rows) data.text(get(row) ?? "");
  });

/** Longer names are cut, so that one span cannot fill a page or a rollup. */
export const LONGEST_LABEL = 512;
const HAS_OWN_KEYS = 0x600;
const INDEX_TYPES = [Uint8Array, Uint16Array, Uint32Array];

/** Text that repeats: a dictionary, and an index for each row. */
export const label = <Row>(get: Get<Row, string | undefined>, longest = LONGEST_LABEL): Column<Row> => ({
  type: "LowCardinality(String)",
  isLabel: true,
  writer() {
    const dictionary = new Map([["", 0]]);
    const indexes = new Output();
    return {
      add(rows) {
        const at = indexes.claim(4 * rows.length);
        const { view } = indexes;
        let last = "";
        let lastIndex = 0;
        for (let row = 0; row < rows.length; row++) {
          const value = get(rows[row] as Row) ?? "";
          if (value !== last) {
            last = value;
            lastIndex = dictionary.get(value) ?? dictionary.set(value, dictionary.size).size - 1;
          }
          view.setUint32(at + 4 * row, lastIndex, true);
        }
      },
      finish(out) {
        if (indexes.length === 0) return;
        const width = INDEX_TYPES.findIndex((type) => dictionary.size <= 256 ** type.BYTES_PER_ELEMENT);
        const narrow = new (INDEX_TYPES[width] ?? Uint32Array)(
          new Uint32Array(indexes.bytes.buffer, 0, indexes.length / 4),
        );
        out.uint64(HAS_OWN_KEYS + width).uint64(dictionary.size);
        for (const value of dictionary.keys()) out.text(value.slice(0, longest));
        out.uint64(narrow.length).copy(Buffer.from(narrow.buffer));
      },
    };
  },
});

/** Arrays of one length a row, one for each of `columns`. With a name that ends in a dot, they are a `Nested`. */
export function lists<Row, Item>(
  name: string,
  getItems: Get<Row, readonly Item[]>,
  columns: Columns<Item>,
): Columns<Row> {
  // A block makes its columns' writers in turn, and gives them the same rows in turn. The first works for all of them.
  let shared: { offsets: Output; items: Item[] };
  const listOf = (column: Column<Item>, isFirst: boolean): Column<Row> => ({
    type: `Array(${column.type})`,
    isLabel: column.isLabel,
    writer() {
      if (isFirst) shared = { offsets: new Output(), items: [] };
      const [list, members] = [shared, column.writer()];
      let count = 0;
      function flatten(rows: readonly Row[]): void {
        list.items = [];
        for (const row of rows) {
          for (const item of getItems(row)) list.items.push(item);
          list.offsets.uint64(count + list.items.length);
        }
        count += list.items.length;
      }
      return {
        add(rows) {
          if (isFirst) flatten(rows);
          if (list.items.length > 0) members.add(list.items);
        },
        finish: (out) => members.finish(out.copy(list.offsets.written())),
      };
    },
  });
  return Object.fromEntries(
    Object.entries(columns).map(([key, column], index) => [name + key, listOf(column, index === 0)]),
  );
}

export class Block<Row> {
  readonly #columns: [name: string, column: Column<Row>, writer: ColumnWriter<Row>][];
  #rows = 0;

  constructor(columns: Columns<Row>) {
    this.#columns = Object.entries(columns).map(([name, column]) => [name, column, column.writer()]);
  }

  /** As an `INSERT` lists them. */
  get names(): string {
    return this.#columns.map(([name]) => `\`${name}\``).join(", ");
  }

  add(rows: readonly Row[]): void {
    for (const [, , writer] of this.#columns) writer.add(rows);
    this.#rows += rows.length;
  }

  finish(): Buffer {
    const out = new Output(2 ** 20);
    if (this.#rows === 0) return out.written();
    out.varint(this.#columns.length).varint(this.#rows);
    for (const [name, { type, isLabel }, writer] of this.#columns) {
      out.text(name).text(type);
      if (isLabel) out.uint64(1);
      writer.finish(out);
    }
    return out.written();
  }
}
