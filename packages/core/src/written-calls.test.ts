import fc from "fast-check";
import { expect, test } from "vitest";
import { HINTS, mayHoldAll, sentWordsOf, toolCalledInText } from "./written-calls.ts";

const schema = { properties: { query: {}, limit: {} } };
const calledIn = (text: string, made: (string | undefined)[] = []) =>
  toolCalledInText(text, {
    offered: (name) => (name === "search" ? { schema } : undefined),
    wasMade: (_, words) => made.some((sent) => mayHoldAll(sentWordsOf(sent), words)),
  });

const WRITTEN = [
  '<tool_call>\n{"name": "search", "arguments": {"limit": 5}}\n</tool_call>',
  '<tool_call>{"arguments": {"limit": 5}, "name": "search"}</tool_call>',
  'Let me look.\n```json\n{"name": "search", "parameters": {"limit": 5}}\n```',
  "{'name': 'search', 'args': {'limit': 5}}",
  '{"type":"function","function":{"name":"search","arguments":"{\\"limit\\":5}"}}',
  '{"action": "search", "action_input": {"limit": 5}}',
  '{"recipient_name": "functions.search", "parameters": {"limit": 5}}',
  '<function=search>{"limit": 5}</function>',
  "<function=search>\n<parameter=limit>5</parameter>\n</function>",
  '<invoke name="search"><parameter name="limit">5</parameter></invoke>',
  '[TOOL_CALLS]search{"limit": 5}',
  '<｜tool▁call▁begin｜>function<｜tool▁sep｜>search\n{"limit": 5}',
  'commentary to=functions.search {"limit": 5}',
  'Thought: I should look.\nAction: search\nAction Input: {"limit": 5}',
  "search(limit=5)",
  "[search(limit=5)]",
  "I will now call search({ limit: 5 }).",
  "```tool_code\nprint(default_api.search(limit=5))\n```",
  "search(5)",
];

test.each(WRITTEN)("finds %j", (text) =>
  expect([calledIn(text), calledIn(text, ['{"limit":6}'])]).toEqual(["search", "search"]),
);

test.each(WRITTEN)("takes %j for a repeat of a call that was made, or may have been", (text) => {
  for (const made of ['{"limit": 5, "query": "a"}', undefined, '{"limit":"[redacted:card]"}']) {
    expect(calledIn(text, [made])).toBeUndefined();
  }
});

test.each([
  "I can search for it (up to 20 results). Shall I?",
  "The search() tool takes a limit, as in search(query, limit).",
  "No search(es) matched.",
  '{"name": "search", "description": "Finds", "parameters": {"type": "object"}}',
  '{"name": "search", "parameters": {"type": "object", "properties": {}}}',
  '{"name": "search", "owner": "Ann"}',
  '{"name": "fetch", "arguments": {"limit": 5}}',
  "research(limit=5)",
  "```python\ndef search(query='', limit=5):\n    return index.search(limit=5)\n```",
  "```js\nconst hits = await search({ limit: 5 });\n```",
  "search(pattern='a')",
  `${"`".repeat(90)}search()!`,
])("leaves %j alone", (text) => expect(calledIn(text)).toBeUndefined());

test("no hint misses a text that its pattern matches", () => {
  const made = [...HINTS.keys()].map(({ source }) =>
    // The generator knows no look-arounds, so `to=` is given what its own asks for.
    fc.stringMatching(
      new RegExp(
        source
          .replace("\\bto=(?=functions\\.)", "to=functions\\.")
          .replace(/\(\?<!.*?\)/, "")
          .replace("(?=\\()", "\\("),
      ),
    ),
  );
  fc.assert(
    fc.property(fc.oneof(...made), (text) => {
      const matching = [...HINTS].filter(([pattern]) => text.search(pattern) >= 0);
      fc.pre(matching.length > 0);
      for (const [, hint] of matching) expect(text).toMatch(hint);
    }),
    { numRuns: 1000 },
  );
});
