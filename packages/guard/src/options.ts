/** Longer delays overflow a timer, which then fires at once. */
const MAX_COUNT = 2 ** 31 - 1;

/** Refuses a setting that would switch a limit off unnoticed, such as `NaN`. */
export function requireCount(name: string, value: number | undefined, least: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= MAX_COUNT)) return;
  throw new RangeError(`${name} must be a whole number from ${least} to ${MAX_COUNT}, not ${value}`);
}

export function requireOneOf(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new RangeError(`${name} must be one of ${choices.join(", ")}, not ${JSON.stringify(value)}`);
}
