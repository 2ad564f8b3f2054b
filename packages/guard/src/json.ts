import { configure, stringify } from "safe-stable-stringify";

const inGivenOrder = configure({ deterministic: false });

/** As a JSON number, a large BigInt would be read back as another. */
const bigIntsAsText = (_: string, value: unknown) => (typeof value === "bigint" ? String(value) : value);

/** JSON for any value, circular ones included. `undefined` gives `null`. */
export const toJsonText = (value: unknown): string => inGivenOrder(value, bigIntsAsText) ?? "null";

/** The same with sorted keys, so that equal values give equal text. */
export const comparableText = (value: unknown): string => stringify(value, bigIntsAsText) ?? "null";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : toText(error));

export const toText = (value: unknown): string => (typeof value === "string" ? value : toJsonText(value));
