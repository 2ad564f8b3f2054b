/** Names one side effect. Keys of different tools never meet. */
export interface ClaimId {
  tool: string;
  key: string;
}

export interface ClaimRequest extends ClaimId {
  /** Canonical JSON, so that equal arguments are equal text. */
  arguments: string;
  /** A claim with no reply after this long is uncertain. */
  leaseMs: number;
}

/** The right to execute. Exactly one caller gets it. */
export interface OwnedClaim {
  state: "owned";
  complete(reply: string): Promise<void>;
  /** The effect may or may not have happened. */
  doubt(reason: string): Promise<void>;
  /** The effect did not happen, so the key is free again. */
  release(): Promise<void>;
}

export type Claim =
  | OwnedClaim
  | { state: "done"; reply: string }
  | { state: "uncertain"; reason: string }
  | { state: "running" }
  | { state: "conflict" };

export interface UncertainClaim extends ClaimId {
  arguments: unknown;
  reason: string;
  claimedAt: Date;
}

/** Written before a tool executes. */
export interface AuditRecord {
  tool: string;
  /** The declared version, else the fingerprint of the schema. */
  schemaVersion: string;
  callId: string;
  arguments: unknown;
  /** Keys that the schema does not declare, as JSON Pointers. */
  extraKeys: string[];
  idempotencyKey: string | null;
  /** False when the call needed no confirmation. */
  confirmed: boolean;
  at: Date;
}

/** Remembers which side effects have happened. */
export interface Ledger {
  claim(request: ClaimRequest): Promise<Claim>;
  audit(record: AuditRecord): Promise<void>;
  /** Claims left by a crash, a time-out or an error, oldest first. */
  uncertain(): Promise<UncertainClaim[]>;
  /** Records what a person found out about an uncertain claim. False when there is no such claim. */
  resolve(id: ClaimId, finding: { happened: true; reply: unknown } | { happened: false }): Promise<boolean>;
}
