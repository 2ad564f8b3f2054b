import { parsePartialJson } from "ai";

/** Each draft parses all the text so far, so drafts grow apart to keep the total work linear. */
const GROWTH = 1.02;

/** Turns a reply's growing text into partial values, without repeats. */
export function draftReader(onDraft: (draft: unknown) => void): (text: string) => Promise<void> {
  let parsedLength = 0;
  let last: string | undefined;
  return async (text) => {
    if (text.length >= parsedLength && text.length < parsedLength * GROWTH) return;
    parsedLength = text.length;
    const start = text.search(/[[{]/);
    if (start < 0) return;
    const { value } = await parsePartialJson(text.slice(start));
    const shown = JSON.stringify(value);
    if (value === undefined || shown === last) return;
    last = shown;
    onDraft(value);
  };
}
