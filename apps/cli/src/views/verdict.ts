import type { Threshold, Verdict } from "../check/gate.ts";
import { counted, number, percent, usd } from "../terminal/format.ts";
import type { Line } from "../terminal/print.ts";
import { left, right, table } from "../terminal/table.ts";

const MOST_PROBLEMS = 50;

const FORMATS = { count: number, usd, percent: (value: number) => percent(value, 100) };

function thresholdLine({ name, actual, limit, unit, passed }: Threshold): Line {
  const measured = actual === null ? "unknown, since some model calls are unpriced" : FORMATS[unit](actual);
  return {
    text: `${passed ? "✓" : "✗"} ${name}: ${measured} (at most ${FORMATS[unit](limit)})`,
    tone: passed ? "green" : "red",
  };
}

export function verdictView({ passed, problems, thresholds, runs, toolCalls, modelCalls }: Verdict): Line[] {
  const rows = table(
    problems.slice(0, MOST_PROBLEMS),
    [
      left("", (problem) => (problem.fails ? "✗" : "·")),
      right("runs", (problem) => number(problem.runs)),
      left("finding", (problem) => problem.kind),
      left("subject", (problem) => problem.subject),
      left("such as", (problem) => problem.example),
      left("message", (problem) => problem.message),
    ],
    (problem) => (problem.fails ? "red" : "dim"),
  );
  const more = problems.length > MOST_PROBLEMS ? [`--json lists all ${counted(problems.length, "problem")}.`] : [];
  const checked = `${counted(runs, "run")}, ${counted(modelCalls, "model call")}, ${counted(toolCalls, "tool call")}`;
  return [
    ...(problems.length > 0 ? [...rows, ...more, ""] : []),
    ...thresholds.map(thresholdLine),
    { text: `${passed ? "Passed" : "Failed"}: ${checked}, ${counted(problems.length, "problem")}.`, tone: "bold" },
  ];
}
