import { randomBytes } from "node:crypto";
import { type FileHandle, open, readFile, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { sum } from "@toolglass/core/sum";
import type { Insert } from "./database.ts";
import { syncFolder, writeWhole } from "./files.ts";

// Each entry is a line of JSON that says where its rows go, the rows, a checksum of both, and the file's own mark.
// The mark is random, so no span can imitate it, and it is the file's name. What follows the last one was never acknowledged.

const MARK_BYTES = 16;
const CHECKSUM_BYTES = 4;

export const isJournalFile = (name: string): boolean => /^[0-9a-f]{32}$/.test(name);

function checksumOf(pieces: readonly Buffer[]): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(pieces.reduce((before, piece) => crc32(piece, before), 0));
  return checksum;
}

function insertIn(entry: Buffer): Insert | undefined {
  const body = entry.subarray(0, -CHECKSUM_BYTES);
  const rowsAt = body.indexOf("\n") + 1;
  if (rowsAt === 0 || !checksumOf([body]).equals(entry.subarray(-CHECKSUM_BYTES))) return undefined;
  return { ...JSON.parse(body.toString("utf8", 0, rowsAt)), data: [body.subarray(rowsAt)] };
}

/** Inserts that are safe on disk. They stay in memory too, so the file is read only after a crash. */
export class JournalFile {
  readonly inserts: Insert[] = [];
  bytes = 0;
  /** Of entries that were whole once, and can no longer be read. */
  lostBytes = 0;
  readonly name: string;
  readonly #mark: Buffer;
  #handle: FileHandle | undefined;

  private constructor(readonly path: string) {
    this.name = basename(path);
    this.#mark = Buffer.from(this.name, "hex");
  }

  /** It is made at the first `append`. */
  static newIn(folder: string): JournalFile {
    return new JournalFile(join(folder, randomBytes(MARK_BYTES).toString("hex")));
  }

  static async read(path: string): Promise<JournalFile> {
    const [file, bytes] = [new JournalFile(path), await readFile(path)];
    for (let at = 0, end = bytes.indexOf(file.#mark); end >= 0; end = bytes.indexOf(file.#mark, at)) {
      const insert = insertIn(bytes.subarray(at, end));
      if (insert) file.inserts.push(insert);
      else file.lostBytes += end + MARK_BYTES - at;
      at = end + MARK_BYTES;
    }
    return file;
  }

  /** One at a time, and none after one has failed. */
  async append(insert: Insert): Promise<void> {
    const { data, ...destination } = insert;
    if (!this.#handle) {
      this.#handle = await open(this.path, "wx", 0o600);
      await syncFolder(dirname(this.path));
    }
    const body = [Buffer.from(`${JSON.stringify(destination)}\n`), ...data];
    await writeWhole(this.#handle, [...body, checksumOf(body), this.#mark]);
    await this.#handle.datasync();
    this.inserts.push(insert);
    this.bytes += sum(data, ({ length }) => length);
  }

  async close(): Promise<void> {
    await this.#handle?.close();
  }

  /** For good, or a power cut could bring back runs that were deleted since. */
  async remove(): Promise<void> {
    await rm(this.path, { force: true });
    await syncFolder(dirname(this.path));
  }
}
