import { isSecretKey } from "@toolglass/core/credentials";
import protobuf from "protobufjs";
import { Cursor, LENGTH, Output } from "./cursor.ts";
import { Interner } from "./interner.ts";
import { messageType } from "./messages.ts";
import * as T from "./tags.ts";

/** Each gives a replacement, or what it was given. */
export interface Edits {
  text(text: Buffer): Buffer;
  /** The whole `AnyValue` under a key that names a secret. */
  secret(value: Buffer, key: string): Buffer;
  /** Any other whole `AnyValue` that is a list or an object, in place of its parts. */
  structure?(value: Buffer): Buffer;
}

const [KEY_VALUE, ANY_VALUE] = [messageType("KeyValue"), messageType("AnyValue")];

const secretKeys = new Interner((key) => (isSecretKey(key) ? key : ""));

/** The field's value from the cursor to `end`, edited; nothing when it stays as it is. */
function edited(cursor: Cursor, end: number, edit: (value: Buffer) => Buffer, isBytes = false): Buffer | undefined {
  const { bytes, at } = cursor;
  // Bytes read as base64 text everywhere, and are edited as such.
  const value = isBytes ? Buffer.from(bytes.toString("base64", at, end)) : bytes.subarray(at, end);
  const replacement = edit(value);
  return replacement === value ? undefined : replacement;
}

/** The message from the cursor to `to`, edited; nothing when it stays as it is. */
function editedMessage(type: protobuf.Type, cursor: Cursor, to: number, edits: Edits): Buffer | undefined {
  const { bytes } = cursor;
  let pieces: Buffer[] | undefined;
  let copiedTo = cursor.at;
  let secretKey = "";
  while (cursor.at < to) {
    const fieldAt = cursor.at;
    const tag = cursor.varint();
    const field = type.fieldsById[tag >>> 3];
    const inner = field?.resolvedType instanceof protobuf.Type ? field.resolvedType : undefined;
    const isBytes = type === ANY_VALUE && tag === T.BYTES_VALUE;
    if ((tag & 7) !== LENGTH || !(inner || isBytes || field?.type === "string")) {
      cursor.skip(tag, to);
      continue;
    }
    const end = cursor.end(to);
    let replacement: Buffer | undefined;
    if (inner && secretKey) replacement = edited(cursor, end, (value) => edits.secret(value, secretKey));
    else if (inner === ANY_VALUE && edits.structure && isStructure(bytes[cursor.at]))
      replacement = edited(cursor, end, edits.structure);
    else if (inner) replacement = editedMessage(inner, cursor, end, edits);
    else if (type === KEY_VALUE) secretKey = secretKeys.read(cursor, end);
    else replacement = edited(cursor, end, edits.text, isBytes);
    cursor.at = end;
    if (!replacement) continue;
    pieces ??= [];
    pieces.push(bytes.subarray(copiedTo, fieldAt), headOf(isBytes ? T.STRING_VALUE : tag, replacement), replacement);
    copiedTo = end;
  }
  return pieces && Buffer.concat([...pieces, bytes.subarray(copiedTo, to)]);
}

const isStructure = (tag: number | undefined) => tag === T.ARRAY_VALUE || tag === T.KVLIST_VALUE;

const head = new Output(16);

function headOf(tag: number, { length }: Buffer): Buffer {
  head.length = 0;
  return Buffer.from(head.varint(tag).varint(length).written());
}

/** An encoded message with its texts edited. Every other byte is kept; with nothing to change, it is returned. */
export const rewritten = (type: protobuf.Type, bytes: Buffer, edits: Edits): Buffer =>
  editedMessage(type, new Cursor(bytes), bytes.length, edits) ?? bytes;
