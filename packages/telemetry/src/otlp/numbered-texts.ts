import { LongText } from "./long-value.ts";

/** The texts that one collector packed of one sender's spans in one trace: see packing/packer.ts. */
export class NumberedTexts {
  /** Whether some text's base was not there. */
  hasLostBase = false;
  /** Only the last under each key can be continued. Those that were are kept, for a chunk that is read again. */
  readonly #last = new Map<string, { serial: number; text: LongText }>();
  readonly #bases = new Map<number, LongText>();

  /** `undefined` when its base is lost. */
  textOf(key: string, serial: number, baseSerial: number, added: Buffer | undefined): LongText | undefined {
    const base = baseSerial > 0 ? this.#base(key, baseSerial) : undefined;
    this.hasLostBase ||= baseSerial > 0 && !base;
    if (!added || (baseSerial > 0 && !base)) return base;
    const text = new LongText(added, base, base ? base.length - 1 : 0);
    if (serial > (this.#last.get(key)?.serial ?? 0)) this.#last.set(key, { serial, text });
    return text;
  }

  #base(key: string, serial: number): LongText | undefined {
    const known = this.#bases.get(serial);
    const last = this.#last.get(key);
    if (known || last?.serial !== serial) return known;
    this.#bases.set(serial, last.text.detached());
    return last.text;
  }
}
