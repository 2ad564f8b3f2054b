/** First-in, first-out lists by key. Items that are done are passed over, so a search takes constant time on average. */
export class Queues<T> {
  readonly #lists = new Map<string, { items: T[]; head: number }>();

  constructor(private readonly isDone: (item: T) => boolean) {}

  add(key: string, item: T): void {
    const list = this.#lists.get(key);
    if (list) list.items.push(item);
    else this.#lists.set(key, { items: [item], head: 0 });
  }

  /** The earliest items that are not done, at most `most`. */
  waiting(key: string, most = 1): T[] {
    const list = this.#lists.get(key);
    const found: T[] = [];
    if (!list) return found;
    for (let index = list.head; index < list.items.length && found.length < most; index++) {
      const item = list.items[index] as T;
      if (!this.isDone(item)) found.push(item);
      else if (index === list.head) list.head++;
    }
    return found;
  }

  first(key: string): T | undefined {
    return this.waiting(key)[0];
  }
}
