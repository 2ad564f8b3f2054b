/** How many keys the shared lists may hold between them before they are begun anew. */
const MOST_KEYS = 100_000;

/** V8 keeps one copy of each property name, which it then tells from other texts without reading it. */
const asPropertyName = (key: string) => Object.keys({ [key]: 0 })[0] as string;

/**
 * The keys of some attributes, in the order in which they came. Spans of one kind have the same keys, so they share one
 * list and what is known of it, and need no map each.
 */
export class KeyList {
  static #empty = new KeyList(undefined, "", 0);
  static #held = 0;

  /** For the dialects to note what the keys say. */
  marks: number | undefined;
  #indexes: Map<string, number> | undefined;
  #longer: Map<string, KeyList> | undefined;
  #lastLonger: KeyList | undefined;

  private constructor(
    private readonly shorter: KeyList | undefined,
    private readonly key: string,
    private readonly length: number,
  ) {}

  static empty(): KeyList {
    if (KeyList.#held > MOST_KEYS) [KeyList.#empty, KeyList.#held] = [new KeyList(undefined, "", 0), 0];
    return KeyList.#empty;
  }

  /** Where each key's value stands. Of a key that came twice, the later counts. */
  get indexes(): ReadonlyMap<string, number> {
    if (this.#indexes) return this.#indexes;
    const keys: string[] = [];
    for (let list: KeyList = this; list.shorter; list = list.shorter) keys.push(list.key);
    KeyList.#held += this.length;
    this.#indexes = new Map(keys.reverse().map((key, index) => [asPropertyName(key), index]));
    return this.#indexes;
  }

  with(key: string): KeyList {
    const last = this.#lastLonger;
    if (last?.key === key) return last;
    if (last) this.#longer ??= new Map([[last.key, last]]);
    let longer = this.#longer?.get(key);
    if (!longer) {
      longer = new KeyList(this, key, this.length + 1);
      this.#longer?.set(key, longer);
      // A long key weighs as much as several.
      KeyList.#held += 1 + (key.length >> 6);
    }
    this.#lastLonger = longer;
    return longer;
  }
}
