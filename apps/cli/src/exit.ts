/** `found` is a verdict on the input: findings, bad lines, a failed check. `trouble` means that the command could not run. */
export const EXIT = { found: 1, trouble: 2 } as const;

export function exitWithFindings(found: boolean): void {
  if (found) process.exitCode = EXIT.found;
}
