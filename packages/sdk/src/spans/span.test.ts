import { expect, test, vi } from "vitest";
import { enqueue } from "../export/queue.ts";
import { abandonOpenSpans, Span } from "./span.ts";

vi.mock("../export/queue.ts");

test("a fault in ending an open span at exit neither surfaces nor loses a span", () => {
  const open = () => new Span({} as never, "open", { parent: undefined, labels: undefined });
  const [sound, faulty] = [open(), open()];
  faulty.abandon = () => {
    throw new RangeError("Maximum call stack size exceeded");
  };
  abandonOpenSpans();
  expect(vi.mocked(enqueue).mock.calls).toEqual([[faulty], [sound]]);
});
