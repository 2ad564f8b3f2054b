import { isObject, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import protobuf from "protobufjs";
import { MalformedError, SIGNALS, type Signal, TooLargeError } from "./messages.ts";

// OTLP/JSON becomes protobuf at the door, so that everything after it has one format to read.

/** A span's attribute lies six messages deep, and each level of a value takes up to three more. */
const DEEPEST_MESSAGE = 8 + 3 * MAX_DEPTH;

const fieldTables = new Map<protobuf.Type, Map<string, protobuf.Field>>();

/** Keys are read in either spelling. Fields numbered from 100 are storage's own, and so is a key's number. */
function fieldsOf(type: protobuf.Type): Map<string, protobuf.Field> {
  let fields = fieldTables.get(type);
  if (!fields) {
    const snake = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    const sendable = type.fieldsArray.filter(({ id, name }) => id < 100 && name !== "keyNumber");
    fields = new Map(sendable.flatMap((field) => [field.name, snake(field.name)].map((key) => [key, field] as const)));
    fieldTables.set(type, fields);
  }
  return fields;
}

/** An id that is neither hex nor base64 gets a length that no id has, so its record is refused. */
function idBytes(text: string): Buffer {
  if (/^(?:[\da-f]{16}){0,2}$/i.test(text)) return Buffer.from(text, "hex");
  return /^(?:[\w+/-]{11}=?|[\w+/-]{22}(?:==)?)$/.test(text) ? Buffer.from(text, "base64") : Buffer.alloc(1);
}

function writeScalar(writer: protobuf.Writer, { id, name, type, resolvedType }: protobuf.Field, value: unknown): void {
  const start = (wireType: number) => writer.uint32(id * 8 + wireType);
  const isNumeric = typeof value === "number" || (typeof value === "string" && /^-?\d{1,20}$/.test(value));
  if (type === "string" && typeof value !== "object") start(2).string(String(value).toWellFormed());
  else if (type === "bytes" && typeof value === "string")
    start(2).bytes(name.endsWith("Id") ? idBytes(value) : Buffer.from(value, "base64"));
  else if (type === "bool") start(0).bool(value === true || value === "true");
  else if (type === "double" && typeof value !== "object") start(1).double(Number(value));
  else if (type === "int64" && isNumeric) start(0).int64(value);
  else if (type === "fixed64" && isNumeric) start(1).fixed64(value);
  else if (type === "fixed32" && isNumeric) start(5).fixed32(Number(value));
  else if (isNumeric && (type === "uint32" || resolvedType)) start(0).uint32(Number(value));
  else if (resolvedType instanceof protobuf.Enum) {
    const member = Object.entries(resolvedType.values).find(
      ([key]) => key === value || key.endsWith(`_${String(value).toUpperCase()}`),
    );
    start(0).uint32(member?.[1] ?? 0);
  } else if (name !== "severityNumber") throw new MalformedError(`${name} is not a valid ${type}`);
}

class Converter {
  readonly refusals: string[] = [];

  constructor(private readonly record: protobuf.Type) {}

  write(writer: protobuf.Writer, type: protobuf.Type, message: JsonObject, depth: number): void {
    if (depth > DEEPEST_MESSAGE) throw new MalformedError(`a value nests more than ${MAX_DEPTH} deep`);
    const fields = fieldsOf(type);
    for (const key in message) {
      const [field, value] = [fields.get(key), message[key]];
      if (!field || value === null) continue;
      if (!field.repeated) this.#writeField(writer, field, value, depth);
      else if (Array.isArray(value)) for (const item of value) this.#writeField(writer, field, item ?? {}, depth);
      else throw new MalformedError(`${key} is not a list`);
    }
  }

  #writeField(writer: protobuf.Writer, field: protobuf.Field, value: unknown, depth: number): void {
    const type = field.resolvedType;
    if (type === this.record) this.#writeRecord(writer, field, value, depth);
    else if (!(type instanceof protobuf.Type)) writeScalar(writer, field, value);
    else if (isObject(value)) {
      this.write(writer.uint32(field.id * 8 + 2).fork(), type, value, depth + 1);
      writer.ldelim();
    } else throw new MalformedError(`${field.name} is not an object`);
  }

  /** In a writer of its own, so that a bad record costs no other. */
  #writeRecord(writer: protobuf.Writer, field: protobuf.Field, value: unknown, depth: number): void {
    try {
      if (!isObject(value)) throw new MalformedError(`one of ${field.name} is not an object`);
      const own = protobuf.Writer.create();
      this.write(own, this.record, value, depth + 1);
      writer.uint32(field.id * 8 + 2).bytes(own.finish());
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.refusals.push(error.message);
    }
  }
}

/** Parsed, an object takes some twenty times the memory of `{}`. Real spans of 64 MiB have half as many as this. */
const MOST_BRACKETS = 6_000_000;

function hasTooManyBrackets(body: Uint8Array): boolean {
  if (body.length < 2 * MOST_BRACKETS) return false;
  let count = 0;
  for (const bracket of Buffer.from("{["))
    for (let at = body.indexOf(bracket); at >= 0 && count <= MOST_BRACKETS; at = body.indexOf(bracket, at + 1)) count++;
  return count > MOST_BRACKETS;
}

/** The specification has 64-bit integers as text, and allows numbers, which `JSON.parse` would round. */
const LONG_INTEGER = /("int_?[vV]alue"\s*:\s*)(-?\d{16,19})(?![\d.eE])/g;

function parseBody(body: Uint8Array): unknown {
  if (hasTooManyBrackets(body))
    throw new TooLargeError("The request holds over 6 million JSON objects and lists: send smaller batches");
  try {
    return JSON.parse(new TextDecoder().decode(body).replace(LONG_INTEGER, '$1"$2"') || "{}");
  } catch (error) {
    throw new MalformedError(`the body is not JSON (${(error as Error).message.slice(0, 100)})`);
  }
}

/** The request as protobuf, and why each record that could not be converted was left out. */
export function protobufOf(signal: Signal, body: Uint8Array): { bytes: Buffer; refusals: string[] } {
  const request = parseBody(body);
  if (!isObject(request)) throw new MalformedError("the body is not a JSON object");
  const [converter, writer] = [new Converter(SIGNALS[signal].record), protobuf.Writer.create()];
  converter.write(writer, SIGNALS[signal].request, request, 0);
  const bytes = writer.finish();
  return { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), refusals: converter.refusals };
}
