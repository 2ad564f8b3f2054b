import { setTimeout as sleep } from "node:timers/promises";

/** A group that `gainsByWaiting` stays open while others keep joining. Any other does until the one before is written. */
const GAP_MS = 2;
const LONGEST_OPEN_MS = 60;

interface Open<Group> {
  group: Group;
  joined: number;
  written: Promise<void>;
}

interface Writer<Group> {
  begin(): Group;
  isFull(group: Group): boolean;
  gainsByWaiting(group: Group): boolean;
  write(group: Group): Promise<void>;
  areMoreComing(): boolean;
}

/** Writes groups one at a time, in the order in which they were begun. */
export class GroupCommit<Group> {
  #open: Open<Group> | undefined;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(private readonly writer: Writer<Group>) {}

  /** Add to the group before anything is awaited. */
  join(): Omit<Open<Group>, "joined"> {
    if (!this.#open || this.writer.isFull(this.#open.group)) {
      const open: Open<Group> = { group: this.writer.begin(), joined: 0, written: Promise.resolve() };
      open.written = this.#close(open, this.#previous);
      this.#previous = open.written.catch(() => {});
      this.#open = open;
    }
    this.#open.joined++;
    return this.#open;
  }

  async #close(open: Open<Group>, previous: Promise<unknown>): Promise<void> {
    const deadline = performance.now() + LONGEST_OPEN_MS;
    await previous;
    const mayGrow = () => this.#open === open && performance.now() < deadline && this.writer.gainsByWaiting(open.group);
    for (let seen = 0; (open.joined > seen || this.writer.areMoreComing()) && mayGrow(); ) {
      seen = open.joined;
      await sleep(GAP_MS);
    }
    if (this.#open === open) this.#open = undefined;
    await this.writer.write(open.group);
  }
}
