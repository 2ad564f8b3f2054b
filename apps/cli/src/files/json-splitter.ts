import { MAX_VALUE_BYTES, TOO_LARGE } from "./piece.ts";

/** The text of one top-level value, or of one item of a top-level array. `fault` says why it cannot be JSON. */
export interface Slice {
  line: number;
  /** Numbers the top-level array that holds it, from 1. Outside any it is 0. */
  array: number;
  bytes: Buffer;
  fault?: string;
}

const [NEWLINE, SPACE, QUOTE, COMMA, COLON, BACKSLASH] = [0x0a, 0x20, 0x22, 0x2c, 0x3a, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];
const NOTHING = Buffer.alloc(0);

const opens = (byte: number) => byte === OPEN_OBJECT || byte === OPEN_ARRAY;
const closes = (byte: number) => byte === CLOSE_OBJECT || byte === CLOSE_ARRAY;
const expectsValue = (byte: number) => byte === COMMA || byte === COLON || byte === OPEN_ARRAY;

/**
 * Finds where values begin and end, in any layout, and leaves parsing to `JSON.parse`. Streaming parsers stop at the
 * first error; this one finds its feet again at the next line that is indented no deeper than the broken value.
 */
export class JsonSplitter {
  private line = 1;
  private indent = 0;
  private lineIsBlank = true;
  private skipsLine = false;
  private brokenIndent: number | undefined;
  /** The last byte that was neither white space nor inside a string. */
  private previous = 0;
  private arrays = 0;
  private arrayLine = 0;
  private depth = 0;
  private inString = false;
  private escaped = false;
  private value = { line: 0, indent: 0, parts: [] as Buffer[], size: 0 };
  private slices: Slice[] = [];

  push(chunk: Buffer): Slice[] {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === NEWLINE) {
        if (this.inString) this.endValue(chunk.subarray(start, at), "a string is not closed");
        this.startLine();
      } else if (this.inString) {
        this.inString = this.escaped || byte !== QUOTE;
        this.escaped = !this.escaped && byte === BACKSLASH;
      } else if (byte <= SPACE || this.skipsLine || BYTE_ORDER_MARK.includes(byte)) {
        if (this.lineIsBlank && byte <= SPACE) this.indent++;
      } else {
        if (this.depth > 0 && this.lineIsBlank && opens(byte) && !expectsValue(this.previous)) {
          this.endValue(chunk.subarray(start, at), "a bracket is not closed");
        }
        if (this.depth === 0) {
          start = at;
          this.readBetweenValues(byte);
        } else if (byte === QUOTE) this.inString = true;
        else if (opens(byte)) this.depth++;
        else if (closes(byte) && --this.depth === 0) this.endValue(chunk.subarray(start, at + 1));
        this.previous = byte;
        this.lineIsBlank = false;
      }
    }
    if (this.depth > 0) this.keep(chunk.subarray(start));
    return this.slices.splice(0);
  }

  end(): Slice[] {
    if (this.depth > 0) this.endValue(NOTHING, "the file ends inside this value");
    else if (this.arrayLine) this.report(this.arrayLine, NOTHING, "the file ends inside this array");
    return this.slices.splice(0);
  }

  private startLine(): void {
    this.line++;
    this.indent = 0;
    this.lineIsBlank = true;
    this.skipsLine = false;
  }

  private readBetweenValues(byte: number): void {
    const broken = this.brokenIndent;
    if (broken !== undefined && (this.indent > broken || (this.indent === broken && closes(byte)))) {
      this.skipsLine = true;
      return;
    }
    this.brokenIndent = undefined;
    if (byte === OPEN_ARRAY && !(this.arrayLine && expectsValue(this.previous))) {
      this.arrays++;
      this.arrayLine = this.line;
    } else if (opens(byte)) {
      this.depth = 1;
      this.value = { line: this.line, indent: this.indent, parts: [], size: 0 };
    } else if (byte === CLOSE_ARRAY && this.arrayLine) {
      this.arrayLine = 0;
    } else if (byte !== COMMA) {
      this.report(this.line, NOTHING, "expected a JSON object or array");
      this.skipsLine = true;
      if (this.arrayLine === this.line) this.arrayLine = 0;
    }
  }

  private keep(part: Buffer): void {
    this.value.size += part.length;
    if (this.value.size > MAX_VALUE_BYTES) this.value.parts = [];
    else this.value.parts.push(part);
  }

  private endValue(last: Buffer, fault?: string): void {
    this.keep(last);
    const { line, indent, parts, size } = this.value;
    this.report(line, Buffer.concat(parts), size > MAX_VALUE_BYTES ? TOO_LARGE : fault);
    this.depth = 0;
    this.inString = this.escaped = false;
    if (!fault) return;
    this.brokenIndent = indent;
    if (this.arrayLine === line) this.arrayLine = 0;
  }

  private report(line: number, bytes: Buffer, fault: string | undefined): void {
    this.slices.push({ line, array: this.arrayLine ? this.arrays : 0, bytes, fault });
  }
}
