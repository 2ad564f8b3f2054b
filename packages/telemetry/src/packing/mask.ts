import { hash } from "node:crypto";
import { maskCredentials } from "@toolglass/core/credentials";
import { isObject, parseJson } from "@toolglass/core/json";
import { redactedToken } from "@toolglass/core/marks";
import type protobuf from "protobufjs";
import { messageType } from "../otlp/messages.ts";
import { type Edits, rewritten } from "../otlp/rewrite.ts";
import { decodeValue } from "../otlp/values.ts";

/** A shorter secret could be guessed from its digest, so it gets none, and is never taken to equal another. */
const SHORTEST_DIGESTED = 24;

const tokenFor = (secret: string) =>
  redactedToken("credential", secret.length < SHORTEST_DIGESTED ? undefined : hash("sha256", secret).slice(0, 12));

const ANY_VALUE = messageType("AnyValue");

/** An attribute, or a member of a structured value, is judged as the same field in JSON text would be. */
function maskedField(bytes: Buffer, key: string): Buffer {
  const value = decodeValue(bytes);
  const name = key.slice(-64).replace(/[^\w.-]/g, "_");
  const parsed = parseJson(maskCredentials(JSON.stringify({ [name]: value }), tokenFor));
  const safe = isObject(parsed) ? parsed[name] : undefined;
  if (typeof safe !== "string" || safe === value) return rewritten(ANY_VALUE, bytes, BY_PARTS);
  return Buffer.from(ANY_VALUE.encode({ stringValue: safe }).finish());
}

function maskedText(bytes: Buffer): Buffer {
  const text = bytes.toString();
  const safe = maskCredentials(text, tokenFor);
  return safe === text ? bytes : Buffer.from(safe);
}

const BY_PARTS: Edits = { text: maskedText, secret: maskedField };

/** A name may also stand beside its secret, as in a list of headers. Only the whole structure shows that. */
function maskedStructure(sent: Buffer): Buffer {
  const bytes = rewritten(ANY_VALUE, sent, BY_PARTS);
  const secrets = new Set<string>();
  maskCredentials(JSON.stringify(decodeValue(bytes)), (secret) => {
    secrets.add(secret);
    return tokenFor(secret);
  });
  function text(own: Buffer): Buffer {
    const whole = own.toString();
    const secret = [whole, whole.slice(whole.indexOf(" ") + 1)].find((pastScheme) => secrets.has(pastScheme));
    return secret ? Buffer.from(whole.slice(0, -secret.length) + tokenFor(secret)) : own;
  }
  return secrets.size > 0 ? rewritten(ANY_VALUE, bytes, { text, secret: (value) => value }) : bytes;
}

const MASKING: Edits = { ...BY_PARTS, structure: maskedStructure };

/** An encoded message with its credentials masked. */
export const masked = (type: protobuf.Type, bytes: Buffer): Buffer => rewritten(type, bytes, MASKING);
