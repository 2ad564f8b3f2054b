import { getSystemErrorMap } from "node:util";
import { isObject, type Json } from "@toolglass/core/json";
import { readJsonValues } from "./json-values.ts";
import { isOtlp, piecesOfOtlp } from "./otlp-json.ts";
import { isProtobuf, readProtobuf } from "./otlp-protobuf.ts";
import { type Fault, MAX_VALUE_BYTES, type Piece, TOO_LARGE } from "./piece.ts";
import { type Chunks, type OnBytes, openSource, STDIN } from "./source.ts";
import { isMessage } from "./transcript.ts";
import { piecesOfTranscript, type TranscriptOptions } from "./transcript-spans.ts";

function* piecesOf(place: string, value: Json, options: TranscriptOptions): Iterable<Piece | Fault> {
  // The query APIs of Jaeger and Tempo wrap a request in `result` and `trace`.
  const otlp = isObject(value) && [value, value.result, value.trace].filter(isObject).find(isOtlp);
  try {
    if (otlp) yield* piecesOfOtlp(place, otlp);
    else if (Array.isArray(value)) yield* piecesOfTranscript(place, { messages: value }, options);
    else if (isObject(value) && "messages" in value) yield* piecesOfTranscript(place, value, options);
    // A Collector's file exporter mixes in metrics, which Toolglass does not keep.
    else if (!(isObject(value) && "resourceMetrics" in value)) {
      yield { place, fault: 'neither OTLP nor a transcript: expected "resourceSpans", "resourceLogs" or "messages"' };
    }
  } catch (error) {
    yield { place, fault: error instanceof RangeError ? "values nest too deeply" : (error as Error).message };
  }
}

async function* readJson(name: string, chunks: Chunks, options: TranscriptOptions): AsyncIterable<Piece | Fault> {
  // Bare messages, in one array or one a line, make up one transcript.
  let chat: { place: string; array: number; messages: Json[]; size: number } | undefined;
  function* endChat() {
    if (chat && chat.size > MAX_VALUE_BYTES) yield { place: chat.place, fault: TOO_LARGE };
    else if (chat) yield* piecesOf(chat.place, chat.messages, options);
    chat = undefined;
  }

  for await (const item of readJsonValues(chunks)) {
    const place = `${name}:${item.line}`;
    if (item.array !== chat?.array) yield* endChat();
    if ("fault" in item) yield { place, fault: item.fault };
    else if (isMessage(item.value)) {
      chat ??= { place, array: item.array, messages: [], size: 0 };
      chat.size += item.size;
      if (chat.size <= MAX_VALUE_BYTES) chat.messages.push(item.value);
    } else yield* piecesOf(place, item.value, options);
  }
  yield* endChat();
}

function reasonOf({ code, errno = 0, message }: NodeJS.ErrnoException): string {
  if (code?.startsWith("Z_")) return `damaged gzip: ${message}`;
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

async function* readFile(file: string, options: TranscriptOptions, onBytes: OnBytes): AsyncIterable<Piece | Fault> {
  const name = file === STDIN ? "stdin" : file;
  try {
    const [head, chunks] = await openSource(file, onBytes);
    const isBinary = head.includes(0) && !/^\s*[[{]\s*["[{]/.test(head.toString());
    let isEmpty = true;
    if (isBinary && !isProtobuf(head)) throw new Error("neither OTLP protobuf nor UTF-8 text. Save text as UTF-8");
    for await (const item of isProtobuf(head) ? readProtobuf(name, chunks) : readJson(name, chunks, options)) {
      isEmpty = false;
      yield item;
    }
    if (isEmpty) throw new Error("holds no spans or transcripts");
  } catch (error) {
    yield { place: name, fault: reasonOf(error as NodeJS.ErrnoException) };
  }
}

/** Reads OTLP or transcripts from files of any size. It never throws: whatever cannot be used comes as a fault. */
export async function* readFiles(
  files: string[],
  options: TranscriptOptions,
  onBytes: OnBytes = () => {},
): AsyncIterable<Piece | Fault> {
  for (const file of files) yield* readFile(file, options, onBytes);
}
