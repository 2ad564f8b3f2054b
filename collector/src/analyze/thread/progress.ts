const BASE_ALLOWANCE_SECONDS = 10;
const BYTES_A_SECOND = 2 ** 20;
const NO_RUN = "0".repeat(32);

/** Which run the analysis thread is on, in memory that both threads see even while that one is stuck. */
export class Progress {
  /** A count of the steps begun, and the seconds that the latest may take. */
  readonly #step: Int32Array;
  readonly #runKey: Buffer;

  constructor(readonly memory = new SharedArrayBuffer(8 + NO_RUN.length)) {
    this.#step = new Int32Array(memory, 0, 2);
    this.#runKey = Buffer.from(memory, 8);
  }

  /** Without a key, the step is no one run's. */
  begin(bytes: number, runKey = NO_RUN): void {
    for (let at = 0; at < NO_RUN.length; at++) this.#runKey[at] = runKey.charCodeAt(at);
    this.#step[1] = BASE_ALLOWANCE_SECONDS + bytes / BYTES_A_SECOND;
    Atomics.add(this.#step, 0, 1);
  }

  get runKey(): string {
    return this.#runKey.toString();
  }

  /** Calls `onStuck` when one step outlasts its allowance. It counts ticks, since a sleeping laptop's clock runs on. */
  watch(onStuck: () => void): NodeJS.Timeout {
    let [step, seconds] = [-1, 0];
    return setInterval(() => {
      const latest = Atomics.load(this.#step, 0);
      [step, seconds] = [latest, latest === step ? seconds + 1 : 0];
      if (seconds >= Math.max(BASE_ALLOWANCE_SECONDS, this.#step[1] ?? 0)) onStuck();
    }, 1000);
  }
}
