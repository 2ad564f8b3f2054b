import type { Score } from "@toolglass/core/scores";
import { headlineOf } from "../analyse.ts";
import type { Rules } from "../rules.ts";
import type { Run } from "../run.ts";
import { type Claim, claimsOf } from "./claims.ts";
import { type History, historyOf } from "./history.ts";

/** What the other runs of a session add to one. Most runs get nothing. */
export interface Place {
  /** For a run that names no session: the one that its history puts it in. */
  session?: string;
  /** The ids of its claims that hold. */
  upheld?: string[];
  /** For the last run: the session's own scores. */
  scores?: Pick<Score, "name" | "value">[];
}

export const withScores = ({ scores: _, ...place }: Place, scores: Place["scores"] = []): Place =>
  scores.length > 0 ? { ...place, scores } : place;

/** All that a session needs to know of one run. It holds no text of the conversation. */
export interface Turn {
  traceId: string;
  start: number;
  end: number;
  service: string;
  environment: string;
  session?: string;
  /** Only for a run that names no session. */
  history?: History;
  deeds: string[];
  claims: Claim[];
  /** What it was last analysed with. */
  place: Place;
}

/** `run` is as analysed by itself. `undefined` when it can be in no session. */
export function turnOf(run: Run, rules: Rules, place: Place = {}): Turn | undefined {
  const { traceId, start, end, origin, labels, isRun } = run;
  const history = labels.session ? undefined : historyOf(run);
  if (!isRun || !(labels.session || history)) return undefined;
  const session = labels.session ?? place.session;
  const { deeds, claims } = session ? claimsOf(run, rules) : { deeds: [], claims: [] };
  const { service, environment } = origin;
  return {
    traceId,
    start: Math.floor(start),
    end: Math.floor(end),
    service,
    environment,
    session,
    history,
    deeds,
    claims: claims.map(({ claim }) => claim),
    place,
  };
}

/** Whether it only names its session: it bears on no other turn, and none has borne on it. Most turns are such. */
export const isPlain = ({ history, deeds, claims, place }: Turn): boolean =>
  !history && deeds.length + claims.length + Object.keys(place).length === 0;

/** The run with what its session adds. */
export function inSession(run: Run, rules: Rules, { session, upheld }: Place = {}): Run {
  const labelled = session && !run.labels.session ? { ...run, labels: { ...run.labels, session } } : run;
  if (!upheld) return labelled;
  const added = claimsOf(run, rules).claims.flatMap(({ claim, finding }) =>
    upheld.includes(claim.id) ? finding() : [],
  );
  const findings = [...run.findings, ...added].sort((a, b) => a.time - b.time);
  return { ...labelled, findings, headline: headlineOf(findings) };
}
