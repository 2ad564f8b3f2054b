import { hash } from "node:crypto";
import { canonicalJson, type Json } from "@toolglass/core/json";

/** Identifies a schema by its content. Descriptions count; key order does not. */
export const fingerprint = (value: Json): string => hash("sha256", canonicalJson(value)).slice(0, 12);
