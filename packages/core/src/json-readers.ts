import { isObject, type JsonObject } from "./json.ts";

// Each gives `undefined`, or nothing to look into, for a value of another shape.

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const objectsOf = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const numberOf = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);
export const schemaOf = (value: unknown): JsonObject | undefined => (isObject(value) ? value : undefined);
