import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";

const MAX_PATTERN_LENGTH = 2000;
const compiled = new LRUCache<string, RE2JS | false>({ max: 500 });

/** A matcher that takes linear time, or `undefined` for a pattern that has none, such as a look-ahead. */
export function linearPattern(source: string): RE2JS | undefined {
  if (source.length > MAX_PATTERN_LENGTH) return undefined;
  let pattern = compiled.get(source);
  if (pattern === undefined) {
    try {
      pattern = RE2JS.compile(RE2JS.translateRegExp(source));
    } catch {
      pattern = false;
    }
    compiled.set(source, pattern);
  }
  return pattern || undefined;
}
