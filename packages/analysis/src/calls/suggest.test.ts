import { expect, test } from "vitest";
import { suggest } from "./suggest.ts";

const OFFERED = [
  "search",
  "get_order",
  "set_address",
  "place_order",
  "unlock_door",
  "cd",
  "cp",
  "list_users",
  "delete_user",
  "files__read_file",
];

test.for([
  ["serach", "search"],
  ["getOrder", "get_order"],
  ["get_orders", "get_order"],
  ["order_get", "get_order"],
  ["fetch_order", "get_order"],
  ["functions.get_order", "get_order"],
  ["default_api:get_order", "get_order"],
  ["get_order<|channel|>commentary", "get_order"],
  ["read_file", "files__read_file"],
  ["get_address", undefined],
  ["lock_door", undefined],
  ["cancel_order", undefined],
  ["buy_stock", undefined],
  ["ls", undefined],
  ["get_user", undefined],
  ["", undefined],
] as const)("%j suggests %j", ([invented, real]) => {
  expect(suggest(invented, OFFERED)).toBe(real);
});

test("two tools that are as close as each other suggest neither", () => {
  expect(suggest("get_item", ["get_item1", "get_item2"])).toBeUndefined();
});
