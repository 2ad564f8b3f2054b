/** The trace id in pasted text: bare, in a `traceparent` header or in a link. */
export function traceIdIn(text: string): string | undefined {
  const found = /(?<![\da-f])[\da-f]{32}(?![\da-f])/i.exec(text)?.[0];
  return found?.toLowerCase();
}
