import { isSecretKey, maskCredentials } from "@toolglass/core/credentials";
import { asText, type Json, MAX_DEPTH, parseJson } from "@toolglass/core/json";
import { redactedToken } from "@toolglass/core/marks";
import type { RedactionRule } from "../types.ts";
import { maskCards } from "./cards.ts";

const EMAIL = /[\p{L}\p{N}_][\p{L}\p{N}._+'-]{0,63}(?:@|%40)(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const HAS_ADDRESS = /(?:@|%40)[\p{L}\p{N}-]{1,63}\./u;
const LOOKS_LIKE_JSON = /^\s*[[{"]/;
/** The name of a field in text that does not parse, such as cut-off JSON, a log line or a form. */
const FIELD_NAME = /(?<![\w.-])([\w.-]{1,64})(?:\\?["']\s{0,3}:\s{0,3}|\s{0,3}=\s{0,3}|: {1,3})/g;
const FIELD_VALUE = /"((?:[^"\\]|\\.){1,4000})|\\"([^"\\]+)|'([^']+)|((?:Bearer |Basic )?[^\s"'\\,;&{}[\]]+)/y;
const CARD_KEY = /(?:^|_)(?:cv[cv]2?|card_?number)$/i;

interface FieldName {
  masked: string;
  /** Of the token that replaces the field's whole value, if any does. */
  kind: string | undefined;
}

/** Replaces secrets and personal data by tokens. */
export class Redactor {
  readonly #digest: (secret: string) => string;
  readonly #patterns: { kind: string; pattern: RegExp }[] = [];
  readonly #keys: { kind: string; key: string | RegExp }[] = [];
  readonly #names = new Map<string, FieldName>();

  constructor(digest: (secret: string) => string, rules: readonly RedactionRule[]) {
    this.#digest = digest;
    for (const { kind, pattern, key } of rules) {
      if (pattern)
        this.#patterns.push({ kind, pattern: new RegExp(pattern, `${pattern.flags?.replace(/[gy]/g, "")}g`) });
      if (key) this.#keys.push({ kind, key: typeof key === "string" ? key.toLowerCase() : key });
    }
  }

  /** Masks by shape alone. */
  words(text: string): string {
    let masked = maskCredentials(text, (secret) => this.#token("credential", secret));
    for (const { kind, pattern } of this.#patterns) {
      masked = masked.replace(pattern, (match) => match && this.#token(kind, match));
    }
    if (HAS_ADDRESS.test(masked)) {
      masked = masked.replace(EMAIL, (address) => this.#token("email", address.toLowerCase().replace("%40", "@")));
    }
    return maskCards(masked, (digits) => this.#token("card", digits));
  }

  /** Also masks by the names of fields. JSON text stays JSON, and stays as written if it holds nothing to mask. */
  text(text: string, depth = 0): string {
    const parsed = LOOKS_LIKE_JSON.test(text) ? parseJson(text) : undefined;
    if (parsed === undefined) return this.words(this.#fieldsInText(text));
    const masked = this.value(parsed, depth + 1);
    // Parsing rounds long numbers and drops repeated keys, so the text itself must be clean too.
    const written = JSON.stringify(masked);
    if (masked !== parsed) return written;
    const words = this.words(text);
    return words === text || parseJson(words) !== undefined ? words : written;
  }

  /** The same object when it holds nothing to mask. */
  value(value: Json, depth = 0, inList = false): Json {
    if (typeof value === "string") return this.text(value, depth);
    if (typeof value === "number") {
      const masked = Math.abs(value) >= 1e12 || this.#patterns.length ? this.words(String(value)) : String(value);
      return masked === String(value) ? value : masked;
    }
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH) return "[maxdepth]";
    if (Array.isArray(value)) {
      // A Map, or a list of headers, is pairs of a name and a value.
      const name = inList && value.length === 2 ? this.#sensitive(value[0]) : undefined;
      const items = value.map((item, at) =>
        name && at === 1 ? this.field(name, item, depth + 1) : this.value(item, depth + 1, true),
      );
      return items.some((item, at) => item !== value[at]) ? items : value;
    }
    const label = this.#sensitive(value.name ?? value.key ?? value.Name ?? value.Key);
    let changed = false;
    const fields = Object.entries(value).map(([key, member = null]) => {
      const name = label && (key === "value" || key === "Value") ? label : key;
      const field = [this.#name(key).masked, this.field(name, member, depth + 1)] as const;
      changed ||= field[0] !== key || field[1] !== member;
      return field;
    });
    return changed ? Object.fromEntries(fields) : value;
  }

  field(key: string, value: Json, depth = 0): Json {
    const kind = value === null || value === "" || typeof value === "boolean" ? undefined : this.#name(key).kind;
    return kind ? this.#token(kind, asText(value)) : this.value(value, depth);
  }

  #fieldsInText(text: string): string {
    let masked = "";
    let done = 0;
    for (const name of text.matchAll(FIELD_NAME)) {
      const kind = name.index >= done && this.#kindOfKey(name[1] ?? "");
      if (!kind) continue;
      FIELD_VALUE.lastIndex = name.index + name[0].length;
      const secret = FIELD_VALUE.exec(text)?.slice(1).find(Boolean);
      if (!secret || secret.startsWith("[redacted:")) continue;
      masked += text.slice(done, FIELD_VALUE.lastIndex - secret.length) + this.#token(kind, secret);
      done = FIELD_VALUE.lastIndex;
    }
    return masked + text.slice(done);
  }

  /** A name that stands beside its value, as in `{ name: "DB_PASSWORD", value }`, if that value is to be masked. */
  #sensitive(name: Json | undefined): string | undefined {
    return typeof name === "string" && /^[\w.-]{1,64}$/.test(name) && this.#name(name).kind ? name : undefined;
  }

  /** The same few names come up again and again. */
  #name(name: string): FieldName {
    let known = this.#names.get(name);
    if (known) return known;
    known = { masked: this.words(name), kind: this.#kindOfKey(name) };
    if (this.#names.size >= 5000) this.#names.clear();
    if (name.length <= 64) this.#names.set(name, known);
    return known;
  }

  #kindOfKey(name: string): string | undefined {
    const words = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_");
    if (isSecretKey(words)) return "credential";
    if (CARD_KEY.test(words)) return "card";
    return this.#keys.find(({ key }) => (typeof key === "string" ? key === name.toLowerCase() : name.search(key) >= 0))
      ?.kind;
  }

  #token(kind: string, secret: string): string {
    return redactedToken(kind, this.#digest(kind === "card" ? secret.replace(/[ -]/g, "") : secret));
  }
}
