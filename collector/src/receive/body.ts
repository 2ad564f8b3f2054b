import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { createGunzip, createInflate } from "node:zlib";
import { MalformedError } from "../otlp/messages.ts";
import { MAX_REQUEST_BYTES, Refusal } from "./refusal.ts";

/** Bodies that are being read may hold this much between them. */
const MOST_HELD_BYTES = 256 * 2 ** 20;

const DECOMPRESSORS = new Map([
  ["gzip", createGunzip],
  ["deflate", createInflate],
]);

const tooLarge = () =>
  new Refusal("too_large", "The request is over 64 MiB, counted after decompression: send smaller batches");

function contentOf(request: IncomingMessage): Readable {
  const encoding = request.headers["content-encoding"]?.trim().toLowerCase() || "identity";
  if (encoding === "identity") return request;
  const decompress = DECOMPRESSORS.get(encoding);
  if (!decompress)
    throw new Refusal("unsupported", `Content-Encoding "${encoding.slice(0, 40)}" is not supported: use gzip or none`);
  const content = decompress({ chunkSize: 256 * 1024 });
  // Not `pipeline`, which would close the connection on bad input before it has been answered.
  request.once("error", (error) => content.destroy(error)).pipe(content);
  return content;
}

/** Reads request bodies, within a limit for each and a limit for all together. */
export class Bodies {
  #heldBytes = 0;
  #reading = 0;

  get isReading(): boolean {
    return this.#reading > 0;
  }

  async read(request: IncomingMessage): Promise<Buffer> {
    if (Number(request.headers["content-length"]) > MAX_REQUEST_BYTES) throw tooLarge();
    const content = contentOf(request);
    const pieces: Buffer[] = [];
    let size = 0;
    this.#reading++;
    try {
      await new Promise((resolve, reject) => {
        content
          .on("end", resolve)
          .on("error", (error) => reject(new MalformedError(`the body could not be read (${error.message})`)));
        content.on("data", (piece: Buffer) => {
          pieces.push(piece);
          size += piece.length;
          this.#heldBytes += piece.length;
          if (size <= MAX_REQUEST_BYTES && this.#heldBytes <= MOST_HELD_BYTES) return;
          content.removeAllListeners("data").pause();
          reject(
            size > MAX_REQUEST_BYTES ? tooLarge() : new Refusal("overloaded", "Too many requests are arriving at once"),
          );
        });
      });
      return Buffer.concat(pieces, size);
    } finally {
      this.#reading--;
      this.#heldBytes -= size;
      if (content !== request) content.destroy();
    }
  }
}
