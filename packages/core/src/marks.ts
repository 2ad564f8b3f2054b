/** What stands in for a secret. Equal secrets get equal digests, so that calls can still be compared. */
export const redactedToken = (kind: string, digest: string): string => `[redacted:${kind}:${digest}]`;

/** Ends a text that was cut for length. */
export const CUT_MARK = "…[truncated]";

// Ours, and the marks that common instrumentations leave when they mask or cut a value.
const OBSCURED = /\[(?:redacted|truncated|maxdepth|masked|filtered|scrubbed|circular)\b|__redacted__|<redacted>/i;

/** Whether some of the text was masked or cut, so that no rule may blame a call for it. */
export const isObscured = (text: string): boolean => OBSCURED.test(text);

/** Whether masked or cut text may stand for anything. Our own tokens do not: equal secrets get equal ones. */
export const hidesContent = (text: string): boolean =>
  isObscured(text) && isObscured(text.replace(/\[redacted:\w+:\w+\]/g, ""));

export const cut = (text: string, length: number): string =>
  text.length > length ? text.slice(0, length).toWellFormed() + CUT_MARK : text;
