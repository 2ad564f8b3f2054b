import type { Span } from "../spans/span.ts";
import type { AttemptVerdict, DecisionOptions, Mode } from "../types.ts";

/** A model call inside a decision. */
export interface Attempt {
  span: Span;
  contract: DecisionOptions;
  requestedMode: Mode | undefined;
  actualMode: Mode | undefined;
  verdict?: AttemptVerdict;
}

/** The attempts of one decision. The latest is held back until the app has had its say on it. */
export class Attempts {
  readonly #contract: DecisionOptions;
  modes: { requested?: Mode; actual?: Mode };
  latest: Attempt | undefined;
  #held: Attempt | undefined;

  constructor(contract: DecisionOptions) {
    this.#contract = contract;
    this.modes = { requested: contract.mode };
  }

  begin(span: Span, modeOnWire: Mode): Attempt {
    this.release();
    const { requested, actual = modeOnWire } = this.modes;
    this.latest = { span, contract: this.#contract, requestedMode: requested, actualMode: actual };
    this.#held = this.latest;
    return this.latest;
  }

  ended(attempt: Attempt): void {
    if (attempt === this.#held) attempt.span.stop();
    else attempt.span.end();
  }

  release(): void {
    if (this.#held?.span.endTime !== undefined) this.#held.span.end();
    this.#held = undefined;
  }
}
