import { hash } from "node:crypto";
import { canonicalJson, isObject, type Json, MAX_DEPTH } from "@toolglass/core/json";

/** Identifies a schema by its content. Descriptions count; key order does not. */
export const fingerprint = (value: Json): string => hash("sha256", canonicalJson(value)).slice(0, 12);

/** The fingerprint without the members of enums: schemas whose enum is made for each request share it. */
export const shapeOf = (value: Json): string => fingerprint(withoutMembers(value, 0));

function withoutMembers(value: Json, depth: number): Json {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => withoutMembers(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => {
      // Generators write an enum of one member as `const`. A property of either name holds an object instead.
      const isEnum = key === "enum" ? Array.isArray(member) : key === "const" && !isObject(member);
      return isEnum ? ["enum", []] : [key, member && withoutMembers(member, depth + 1)];
    }),
  );
}
