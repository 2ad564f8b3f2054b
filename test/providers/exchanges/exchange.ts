// Requests and replies as the providers' own types describe them, each with what really happened.

export interface Step {
  path: string;
  request: any;
  reply: any;
  status?: number;
}

export interface Exchange {
  steps: Step[];
  /** Part of `storyOf(run)`. */
  truth: object;
  /** A transcript holds messages and their usage, and no more. */
  needsWholeReply?: boolean;
}

export const object = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });
export const QUERY = object({ q: { type: "string" } });
export const user = [{ role: "user", content: "Find my order" }];
export const find = { type: "function", function: { name: "find", parameters: QUERY } };

export const one = (step: Step, truth: object): Exchange => ({ steps: [step], truth });
export const whole = (step: Step, truth: object): Exchange => ({ steps: [step], truth, needsWholeReply: true });
