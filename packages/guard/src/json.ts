import { stringify } from "safe-stable-stringify";

/** JSON with sorted keys. It takes circular values and BigInts, and gives `null` for `undefined`. */
export const toJsonText = (value: unknown): string => stringify(value) ?? "null";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : toText(error));

export const toText = (value: unknown): string => (typeof value === "string" ? value : toJsonText(value));
