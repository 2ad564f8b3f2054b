/** The trace id in pasted text: bare, in a `traceparent` header or in a link. A sentence is a search. */
export function traceIdIn(text: string): string | undefined {
  if (/\s/.test(text.trim())) return undefined;
  const found = /(?<![\da-f])[\da-f]{32}(?![\da-f])/i.exec(text)?.[0];
  return found?.toLowerCase();
}
