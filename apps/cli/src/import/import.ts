import { type Fault, type Piece, REQUEST_BYTES, requestOf, Tally } from "../files/piece.ts";
import { createSender } from "./send.ts";

export interface Imported {
  spans: Tally;
  logs: Tally;
  transcripts: number;
  undated: number;
  faults: number;
}

export interface ImportEvents {
  onFault(fault: Fault): void;
  onProgress(imported: Imported, waitingBecause?: string): void;
}

/** How long one request may meet a busy collector. */
const PATIENCE_MS = 5 * 60_000;

type Batch = [Piece, ...Piece[]];

/** Sends pieces in batches. One batch is in flight while the next is read, and no more is held. */
export async function importPieces(items: AsyncIterable<Piece | Fault>, events: ImportEvents): Promise<Imported> {
  const imported: Imported = { spans: new Tally(), logs: new Tally(), transcripts: 0, undated: 0, faults: 0 };
  const send = createSender({ patienceMs: PATIENCE_MS, onWait: (reason) => events.onProgress(imported, reason) });

  function fail(fault: Fault) {
    imported.faults++;
    events.onFault(fault);
  }

  function accept({ signal, tally, transcript }: Piece, refused = 0) {
    if (refused >= tally.records) return;
    imported[signal === "traces" ? "spans" : "logs"].add({ ...tally, records: tally.records - refused });
    if (transcript) imported.transcripts++;
    if (transcript === "undated") imported.undated++;
  }

  async function deliver(batch: Batch): Promise<void> {
    const refusal = await send(requestOf(batch));
    if (!refusal) {
      for (const piece of batch) accept(piece);
    } else if (batch.length > 1) {
      // A refusal names no line. Sending again changes nothing, so halving finds it.
      await deliver(batch.splice(0, batch.length >> 1) as Batch);
      await deliver(batch);
    } else {
      const [piece] = batch;
      accept(piece, refusal.count ?? piece.tally.records);
      fail({ place: piece.place, fault: refusal.message });
    }
    events.onProgress(imported);
  }

  const waiting = new Map<string, { batch: Batch; size: number }>();
  let inFlight = Promise.resolve();
  for await (const item of items) {
    if ("fault" in item) {
      fail(item);
      continue;
    }
    const kind = item.signal + item.format;
    const open = waiting.get(kind);
    if (open && open.size + item.bytes.length <= REQUEST_BYTES) {
      open.batch.push(item);
      open.size += item.bytes.length;
      continue;
    }
    waiting.set(kind, { batch: [item], size: item.bytes.length });
    if (!open) continue;
    await inFlight;
    inFlight = deliver(open.batch);
    // Its failure surfaces at the next await.
    inFlight.catch(() => {});
  }
  await inFlight;
  for (const { batch } of waiting.values()) await deliver(batch);
  return imported;
}
