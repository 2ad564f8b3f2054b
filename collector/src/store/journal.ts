import { mkdir, readdir, statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import { log } from "../base/log.ts";
import { share } from "../base/memory.ts";
import { Turns } from "../base/turns.ts";
import type { Database, Insert, JournalLoss } from "./database.ts";
import { syncFolder } from "./files.ts";
import { isJournalFile, JournalFile } from "./journal-file.ts";
import { insertMissingChunks } from "./spans.ts";

// Each insert makes a part of a dozen files, which are synced, merged and removed again. Appending to one file costs a
// fraction of that, so spans are made safe there, and go to their table many inserts at a time.

const FILE_BYTES = share(24);
const LONGEST_WAIT_MS = 1000;

/** Rows take far more room here than in their table, and for a moment take both. With less, they go straight there. */
const LEAST_FREE_BYTES = 512 * 2 ** 20;

const warn = ({ message }: Error) =>
  log.warn({ reason: message }, "Emptying the journal failed and will be tried again");

/** Inserts into `spans` that are on disk, and not yet in the table. */
export class Journal {
  readonly losses: readonly JournalLoss[];
  /** The file that takes more. */
  #open: JournalFile | undefined;
  /** Files whose rows may be in the table already: those that a crash left, and those that failed on their way there. */
  readonly #doubted = new WeakMap<JournalFile, "left" | "failed">();
  readonly #appends = new Turns();
  readonly #moves = new Turns();
  #timer: NodeJS.Timeout | undefined;

  private constructor(
    readonly db: Database,
    private readonly folder: string,
    private readonly files: JournalFile[],
  ) {
    for (const file of files) this.#doubted.set(file, "left");
    this.losses = files.flatMap(({ name, lostBytes }) => (lostBytes > 0 ? { name, bytes: lostBytes } : []));
  }

  /** `db` has no journal of its own. What a crash left goes to it at the first `empty`. */
  static async open(db: Database, folder: string): Promise<Journal> {
    if (await mkdir(folder, { recursive: true, mode: 0o700 }))
      for (const parent of [dirname(folder), dirname(dirname(folder))]) await syncFolder(parent);
    const names = (await readdir(folder)).filter(isJournalFile);
    return new Journal(db, folder, await Promise.all(names.map((name) => JournalFile.read(join(folder, name)))));
  }

  /** Returns once the rows are on disk. */
  async append(insert: Insert): Promise<void> {
    // One file may be on its way to the table while the next fills. Where the table cannot keep up, senders wait or fail.
    if (!this.#open && this.files.length > 1) await this.empty();
    await this.#appends.take(async () => {
      const file = this.#open ?? (await this.#begin());
      if (!file) return this.db.insert(insert, "ingest");
      // It takes no more if this fails.
      this.#open = undefined;
      await file.append(insert);
      if (file.bytes < FILE_BYTES) this.#open = file;
      else void this.#moveAll(this.#seal()).catch(warn);
    });
  }

  /** Returns once all that was acknowledged before the call is in the table, and in no file. */
  async empty(): Promise<void> {
    if (this.files.length > 0) await this.#moveAll(await this.#appends.take(async () => this.#seal()));
  }

  /** What cannot be moved now stays for the next start. */
  async close(): Promise<void> {
    await this.empty().catch(() => {});
    clearTimeout(this.#timer);
  }

  async #begin(): Promise<JournalFile | undefined> {
    const { bavail, bsize } = await statfs(this.folder);
    if (bavail * bsize < LEAST_FREE_BYTES) return undefined;
    this.files.push(JournalFile.newIn(this.folder));
    this.#emptySoon();
    return this.files.at(-1);
  }

  #emptySoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.empty().catch(warn), LONGEST_WAIT_MS).unref();
  }

  /** Call between appends. Returns the files, which now take no more. */
  #seal(): JournalFile[] {
    clearTimeout(this.#timer);
    this.#open = undefined;
    return [...this.files];
  }

  #moveAll(due: readonly JournalFile[]): Promise<void> {
    return this.#moves.take(async () => {
      for (const file of due) if (this.files.includes(file)) await this.#move(file);
    });
  }

  async #move(file: JournalFile): Promise<void> {
    const [{ inserts }, doubt] = [file, this.#doubted.get(file)];
    try {
      await file.close();
      for (let [first] = inserts; first; [first] = inserts) {
        // On a disk that has filled up, there may be room for only one at a time.
        const some = doubt === "failed" ? [first] : inserts;
        const together = { ...first, data: some.flatMap(({ data }) => data) };
        await (doubt ? insertMissingChunks(this.db, together) : this.db.insert(together, "ingest"));
        inserts.splice(0, some.length);
      }
      await file.remove();
      this.files.splice(this.files.indexOf(file), 1);
    } catch (error) {
      this.#doubted.set(file, "failed");
      this.#emptySoon();
      throw error;
    }
  }
}
