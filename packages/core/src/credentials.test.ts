import { expect, test } from "vitest";
import { maskCredentials, mayHoldCredential } from "./credentials.ts";

const mask = (text: string) => maskCredentials(text, () => "X");
const tail = "a1B2".repeat(9);

test.for([
  [`key sk-ant-api03-${tail}.`, "key X."],
  [`line\\nsk-${tail}`, "line\\nX"],
  [`AIza${tail} ghp_${tail} xoxb-${tail}`, "X X X"],
  [`AKIA${"Q7".repeat(8)}`, "X"],
  [`Authorization: Bearer ${tail}==`, "Authorization: Bearer X"],
  [`{"Authorization":"Basic ${tail}"}`, '{"Authorization":"Basic X"}'],
  ["redis://:p@ss@cache:6379 and https://me:pw@host/x", "redis://:X@cache:6379 and https://me:X@host/x"],
  ["https://host/?a=1&api_key=abcd1234&b=2", "https://host/?a=1&api_key=X&b=2"],
  [
    JSON.stringify({ pem: `-----BEGIN RSA PRIVATE KEY-----\n${tail}\n-----END RSA PRIVATE KEY-----\n` }),
    '{"pem":"X\\n"}',
  ],
] as const)("%s is masked", ([text, masked]) => {
  expect([mayHoldCredential(text), mask(text)]).toEqual([true, masked]);
});

test.for([
  "a task-scheduling-framework-for-everyone",
  "the bearer of bad news",
  "Basic economy fares",
  "https://host:8443/path?to=me@example.com",
  "sk-learn-is-a-library-for-machines",
])("%s is left alone", (text) => {
  expect(mask(text)).toBe(text);
});
