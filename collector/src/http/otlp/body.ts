import type { IncomingMessage } from "node:http";
import { Duplex, type Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { createGunzip, createInflate } from "node:zlib";
import { Output } from "@toolglass/telemetry/otlp/cursor";
import { MalformedError } from "@toolglass/telemetry/otlp/messages";
import { unzstd } from "@toolglass/telemetry/otlp/zstd";
import { share } from "../../base/memory.ts";
import { MAX_REQUEST_BYTES, Refusal } from "../../base/refusal.ts";
import { release } from "../../base/release.ts";
import { Spares } from "../../base/spares.ts";

/** Bodies that are being read may hold this much between them. */
const MOST_HELD_BYTES = Math.max(share(192), MAX_REQUEST_BYTES);

const MOST_SPARE = 16;
const LARGEST_SPARE_BYTES = 8 * 2 ** 20;

const LARGE_CHUNKS = { chunkSize: 256 * 1024 };

/** The window that RFC 9659 allows in HTTP. The largest body needs 512 blocks. */
const ZSTD_LIMITS = { windowBytes: 8 * 2 ** 20, blocks: 4096 };

/** It runs on this thread, unlike zlib, so other requests get a turn after each block. */
async function* unzstdInTurns(chunks: AsyncIterable<Buffer>) {
  for await (const block of unzstd(chunks, ZSTD_LIMITS)) yield await setImmediate(block);
}

const DECOMPRESSORS = new Map([
  ["gzip", () => createGunzip(LARGE_CHUNKS)],
  ["deflate", () => createInflate(LARGE_CHUNKS)],
  ["zstd", () => Duplex.from(unzstdInTurns)],
]);

const tooLarge = () =>
  new Refusal("too_large", "The request is over 64 MiB, counted after decompression: send smaller batches");

function contentOf(request: IncomingMessage): Readable {
  const encoding = request.headers["content-encoding"]?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return request;
  const decompress = DECOMPRESSORS.get(encoding);
  if (!decompress)
    throw new Refusal(
      "unsupported",
      `Content-Encoding "${encoding.slice(0, 40)}" is not supported: use gzip, zstd or none`,
    );
  const content = decompress();
  // Not `pipeline`, which would close the connection on bad input before it has been answered.
  request.once("error", (error) => content.destroy(error)).pipe(content);
  return content;
}

/** Reads request bodies, within a limit for each and a limit for all together. */
export class Bodies {
  #heldBytes = 0;
  #reading = 0;
  readonly #spares = new Spares<Output>(MOST_SPARE, LARGEST_SPARE_BYTES);

  get isReading(): boolean {
    return this.#reading > 0;
  }

  /** The body is valid only until `use` returns. */
  async read<T>(request: IncomingMessage, use: (body: Buffer) => T): Promise<T> {
    // Its sender left while it waited for its workspace, so no event would ever end it.
    if (request.destroyed) throw new MalformedError("the body could not be read (aborted)");
    const announced = Number(request.headers["content-length"]) || 0;
    if (announced > MAX_REQUEST_BYTES) throw tooLarge();
    const content = contentOf(request);
    // Growing by doubling would copy it over and over, and leave up to twice the memory.
    const body = this.#spares.take(announced) ?? new Output(Math.ceil(1.1 * announced) + 1024);
    this.#reading++;
    try {
      await new Promise((resolve, reject) => {
        content.on("end", resolve);
        content.on("error", (error) => reject(new MalformedError(`the body could not be read (${error.message})`)));
        content.on("data", (piece: Buffer) => {
          const isTooLarge = body.length + piece.length > MAX_REQUEST_BYTES;
          if (isTooLarge || this.#heldBytes > MOST_HELD_BYTES) {
            content.removeAllListeners("data").pause();
            reject(isTooLarge ? tooLarge() : new Refusal("overloaded", "Too many requests are arriving at once"));
            return;
          }
          body.copy(piece);
          this.#heldBytes += piece.length;
          if (content === request) release(piece);
        });
      });
      return use(body.written());
    } finally {
      content.removeAllListeners("data");
      if (content !== request) content.destroy();
      this.#reading--;
      this.#heldBytes -= body.length;
      body.length = 0;
      this.#spares.give(body);
    }
  }
}
