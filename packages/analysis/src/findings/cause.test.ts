import fc from "fast-check";
import { expect, test } from "vitest";
import { causeOf } from "./cause.ts";

test.for([
  ["Order ORD-99812 not found", "Order <id> not found"],
  ["Seat 4C is taken", "Seat <id> is taken"],
  ["No loan 3f2b8c1e-7a90-4d1c-b2aa-0c5d6e7f8a9b", "No loan <id>"],
  ["Balance is -1,204.50 after 3 tries", "Balance is <n> after <n> tries"],
  ["Timed out after 30000ms", "Timed out after <n>ms"],
  ["Closed on 2027-01-02T10:00:00Z", "Closed on <date>"],
  ["Closed on Sat, 2 Jan 2027", "Closed on <date>"],
  ["Closed on March 3rd, 2027", "Closed on <date>"],
  ["No reader ada@example.org.", "No reader <email>."],
  ["GET https://books.example/7?x=1 failed", "GET <url> failed"],
  ["Out of stock: 'B-1', 'B-22', 'B-333'", "Out of stock: '<id>'"],
  ['{"ok":false,"title":"Dune","error":"Already lent"}', "Already lent"],
  ['{"error":{"code":"declined","message":"Card 4242 was \\"lost\\""}}', 'declined: Card <n> was "lost"'],
  ["[{'error': 'Log in first'}]", "Log in first"],
  ['{"success":false}', '{"success":false}'],
])("%s", ([message, cause]) => {
  expect(causeOf(message as string)).toBe(cause);
});

test.for([
  ["Author 'Ursula Le Guin' is unknown", { author: "Ursula Le Guin" }, "Author '<id>' is unknown"],
  ["open: notes/draft.md: No such file", { files: ["notes/draft.md"] }, "open: <id>: No such file"],
  ["No such shelf: poetry", { shelf: "poetry" }, "No such shelf: <id>"],
  ["Reader Ada not found", { name: "Ada" }, "Reader <id> not found"],
  ["Only a pending loan can be renewed", { status: "pending" }, "Only a pending loan can be renewed"],
  ["Unexpected keyword 'copies'", { copies: "two" }, "Unexpected keyword 'copies'"],
  ["Closed on 2027-01-02", { day: "2027-01-02" }, "Closed on <date>"],
  ["Error: timeout", { reason: "timeout" }, "Error: timeout"],
] as const)("with its arguments: %s", ([message, args, cause]) => {
  expect(causeOf(message, structuredClone(args) as never)).toBe(cause);
});

test("whatever the id, amount and date, the cause is the same", () => {
  const day = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true });
  fc.assert(
    fc.property(fc.uuid(), fc.integer(), day, (id, cents, date) => {
      const message = `Loan ${id} owes ${cents / 100} since ${date.toISOString()}`;
      expect(causeOf(message)).toBe("Loan <id> owes <n> since <date>");
    }),
  );
});

test("any text gives a short, well-formed cause", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 400 }), fc.jsonValue(), (message, args) => {
      const cause = causeOf(message, args as never);
      expect(cause.length <= 160 && cause.isWellFormed()).toBe(true);
    }),
  );
});
