const { port1: nowhere } = new MessageChannel();
nowhere.close();

/** Below this, the call costs more than it saves. */
const SMALLEST_BYTES = 16 * 1024;

/**
 * Frees bytes that nothing else refers to. Left to the garbage collector, they would pile up and make it run far more
 * often. It stands in for `ArrayBuffer.transfer(0)`, which Node 20 lacks.
 */
export function release({ buffer, length }: Uint8Array): void {
  if (length >= SMALLEST_BYTES && length === buffer.byteLength) nowhere.postMessage(null, [buffer as ArrayBuffer]);
}
