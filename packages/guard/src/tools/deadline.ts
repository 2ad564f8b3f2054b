/** `interruption` is set when we stopped waiting, and the work may still be running. */
export type Ending = { result: unknown } | { error: unknown; interruption?: "timeout" | "abort" };

/** Waits for `work` until the time-out or an abort, even if it ignores its signal. `settled` is its own ending. */
export async function withDeadline(
  work: (signal: AbortSignal) => unknown,
  timeoutMs: number,
  outer: AbortSignal | undefined,
): Promise<{ ending: Ending; settled: Promise<Ending> }> {
  const controller = new AbortController();
  let interrupt = (_: Ending) => {};
  const interrupted = new Promise<Ending>((resolve) => {
    interrupt = resolve;
  });
  const stop = (error: unknown, interruption: "timeout" | "abort") => {
    interrupt({ error, interruption });
    controller.abort(error);
  };
  const onAbort = () => stop(outer?.reason, "abort");
  const timer = setTimeout(
    () => stop(new DOMException(`Timed out after ${timeoutMs} ms`, "TimeoutError"), "timeout"),
    timeoutMs,
  );
  outer?.addEventListener("abort", onAbort);

  const settled = (async () => ({ result: await work(controller.signal) }))().catch((error) => ({ error }));
  const ending = await Promise.race([interrupted, settled]);
  clearTimeout(timer);
  outer?.removeEventListener("abort", onAbort);
  return { ending, settled };
}
