import fc from "fast-check";
import { expect, test } from "vitest";
import { errorWordsOf } from "./error-words.ts";
import { saysError } from "./result-errors.ts";

test.each([
  '{"isError":true}',
  '{"status":"ERROR"}',
  '{"status":"failed","message":"declined"}',
  '{"status":"failed","request_id":"r1"}',
  '{"error":404}',
  '{"error":true}',
  '{"error":{"code":"E1"}}',
  '{"data":null,"errors":[{"message":"no such field"}]}',
  '{"errors":{"email":["is taken"]}}',
  '{"success":false}',
  '{"statusCode":502,"body":"upstream"}',
  '{"error":"The index is offline and this text was cu…[truncated]',
  "{'error': 'index offline'}",
  "{'rows': [{'at': datetime.date(2027, 1, 2), 'note': \"it's {\"}], 'ok': False}",
  "{'status': 'failed', 'id': None}",
  "{'status_code': 503}",
  "Result(success=False, value=None)",
  "meta=None content=[TextContent(type='text', text='Closed')] isError=True",
  "Error",
  "error: no such file",
  "ERROR no route to host",
  "[ERROR] disk full",
  "❌ **Error**: declined",
  "Error 404: not found",
  "Error - the shelf is gone",
  "Error code: 429",
  "error TS2304: Cannot find name",
  "Error during execution: boom",
  "Error executing tool search: boom",
  "Error handling request: boom",
  "Error in search: boom",
  "TypeError: cannot read the field",
  "TypeError [ERR_INVALID_ARG_TYPE]: no",
  "KeyError('id')",
  "java.lang.NullPointerException",
  "requests.exceptions.ConnectTimeout: shop.example",
  "Exception: boom",
  'Traceback (most recent call last):\n  File "a.py"',
  "An error occurred while running the tool. Please try again.",
  "An unexpected error has occurred",
  "MCP error -32603: boom",
  "<tool_use_error>No such file</tool_use_error>",
  "Failed to connect to the index",
  "fatal: not a git repository",
  "503 Service Unavailable",
])("an error: %s", (result) => expect(saysError(result)).toBe(true));

test.each([
  '{"id":"job_81","status":"failed"}',
  '{"paymentId":7,"status":"failed"}',
  '{"estimate":3.1,"error":0.02}',
  '{"error":0}',
  '{"error":null,"errors":[]}',
  '{"error":"none"}',
  '{"error":{"code":0,"message":""}}',
  '{"errors":3,"warnings":1}',
  '{"data":{"user":"ada"},"errors":[{"message":"no avatar"}]}',
  '{"statusCode":404}',
  '{"hits":[{"error":"in a log line"}]}',
  '[{"error":"in a log line"}]',
  "{'error': None, 'ok': True}",
  "{'hit': {'error': 'in a log line'}}",
  "{'note': \"'error': 'quoted'\"}",
  "{'error': 'a sample'} is what the API gives back",
  "Error codes are listed in chapter 4 of the manual.",
  "Error handling in Go: a guide",
  "Error rate: 0.2%",
  "Error bars show one deviation",
  "Error-free since March",
  "error.log\nmain.py",
  "ERROR_CODES.md",
  "Errors and Omissions, shelf 2",
  "TypeError is raised when the types differ",
  "StandardError: 0.03",
  "Exceptional service",
  "No errors were found",
  "500 rows",
])("no error: %s", (result) => expect(saysError(result)).toBe(false));

test("a rule can be switched off", () => {
  expect(saysError("{'status_code': 503}", ["status"])).toBe(false);
  expect(saysError("TypeError: no", ["text"])).toBe(false);
});

const image = "iVBORw0K".repeat(500);
test.each<[any, string]>([
  [
    {
      isError: true,
      content: [
        { type: "image", data: image },
        { type: "text", text: "Button not found" },
      ],
    },
    "Button not found",
  ],
  ['[{"type":"image","data":"[blob:ab12:300000]"},{"type":"text","text":"Button not found"}]', "Button not found"],
  [`{"screenshot":"${image}","error":{"code":"E7","message":"Refus\\u00e9"}}`, "E7: Refusé"],
  [`data:image/png;base64,${image}\nButton not found`, "Button not found"],
  ["{'page': '<html>', 'error': 'It\\'s closed'}", "It's closed"],
  ['{"success":false,"left":0}', '{"success":false,"left":0}'],
  ['{"statusCode":502,"body":"upstream"}', "status 502: upstream"],
  ["Error: closed", "Error: closed"],
])("the words of error %#", (result, words) => expect(errorWordsOf(result)).toBe(words));

test("no text makes them throw", () => {
  const piece = fc.constantFrom("{", "}", "[", "]", "(", ")", "'", '"', ":", "=", ",", "\\", "error", "A", "1");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const text = `{'${pieces.join("")}`;
      expect([typeof saysError(text), typeof errorWordsOf(text)]).toEqual(["boolean", "string"]);
    }),
  );
  expect(saysError(`{'a': ${"[".repeat(100_000)}${"]".repeat(100_000)}, 'error': 1}`)).toBe(true);
});

test("an error's words hold no blob, however little else they have", () => {
  const blob = fc.oneof(fc.stringMatching(/^[A-Za-z\d+/]{200,203}$/), fc.constant("[blob:0a:9]"));
  fc.assert(
    fc.property(fc.constantFrom("", "! "), blob, (before, own) => errorWordsOf(before + own) === before.trim()),
  );
});
