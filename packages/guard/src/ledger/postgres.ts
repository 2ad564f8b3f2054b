import { hash, randomUUID } from "node:crypto";
import { toJsonText } from "../json.ts";
import type { Claim, ClaimId, ClaimRequest, Ledger, OwnedClaim } from "./ledger.ts";

/** A `pg` pool or client, or a PGlite database. It must not be inside a transaction. */
export interface Queryable {
  query(sql: string, parameters?: unknown[]): Promise<{ rows: unknown[] }>;
}

// Values from a model are stored as JSON in text columns, since neither `text` nor `jsonb` takes a raw NUL.
// Concurrent CREATE TABLE IF NOT EXISTS can fail, hence the lock. Looking first spares a role without CREATE.
const CREATE_TABLES = `DO $$ BEGIN
  IF to_regclass('toolglass_claims') IS NOT NULL AND to_regclass('toolglass_audit') IS NOT NULL THEN RETURN; END IF;
  PERFORM pg_advisory_xact_lock(hashtext('toolglass_claims'));
  CREATE TABLE IF NOT EXISTS toolglass_claims (
    id text PRIMARY KEY,
    tool text NOT NULL,
    key text NOT NULL,
    arguments text NOT NULL,
    owner text NOT NULL,
    state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'done', 'uncertain')),
    reply text,
    reason text,
    claimed_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
  );
  CREATE TABLE IF NOT EXISTS toolglass_audit (
    at timestamptz NOT NULL,
    tool text NOT NULL,
    schema_version text NOT NULL,
    record text NOT NULL
  );
END $$`;

/** By the database's clock, so that every process agrees. */
const IS_UNCERTAIN = "(state = 'uncertain' OR (state = 'running' AND expires_at <= now()))";

interface Row {
  tool: string;
  key: string;
  arguments: string;
  reply: string | null;
  reason: string | null;
  claimed_at: string | Date;
  uncertain: boolean;
}

/** A hash, since an index takes no long values. */
const idOf = ({ tool, key }: ClaimId) => hash("sha256", JSON.stringify([tool, key]));

const reasonOf = ({ reason }: Row): string =>
  reason === null ? "The process that claimed it never reported back" : JSON.parse(reason);

/** A ledger in PostgreSQL, shared by every process that uses the database. It creates its two tables on first use. */
export function postgresLedger(database: Queryable): Ledger {
  let created: Promise<unknown> | undefined;

  async function query(sql: string, ...parameters: unknown[]) {
    created ??= database.query(CREATE_TABLES).catch((error) => {
      created = undefined;
      throw error;
    });
    await created;
    return (await database.query(sql, parameters)).rows as Row[];
  }

  function owned(id: string, owner: string): OwnedClaim {
    const change = async (statement: string, ...values: string[]) => {
      await query(`${statement} WHERE id = $1 AND owner = $2 AND state <> 'done'`, id, owner, ...values);
    };
    return {
      state: "owned",
      complete: (reply) => change("UPDATE toolglass_claims SET state = 'done', reply = $3, reason = NULL", reply),
      doubt: (reason) => change("UPDATE toolglass_claims SET state = 'uncertain', reason = $3", toJsonText(reason)),
      release: () => change("DELETE FROM toolglass_claims"),
    };
  }

  async function claim(request: ClaimRequest): Promise<Claim> {
    const id = idOf(request);
    const owner = randomUUID();
    const inserted = await query(
      `INSERT INTO toolglass_claims (id, owner, tool, key, arguments, expires_at)
       VALUES ($1, $2, $3, $4, $5, now() + $6::float8 * interval '1 millisecond')
       ON CONFLICT (id) DO NOTHING RETURNING id`,
      ...[id, owner, request.tool, toJsonText(request.key), request.arguments, request.leaseMs],
    );
    if (inserted.length) return owned(id, owner);

    const [row] = await query(`SELECT *, ${IS_UNCERTAIN} AS uncertain FROM toolglass_claims WHERE id = $1`, id);
    const releasedMeanwhile = !row;
    if (releasedMeanwhile) return claim(request);
    if (row.arguments !== request.arguments) return { state: "conflict" };
    if (row.reply !== null) return { state: "done", reply: row.reply };
    return row.uncertain ? { state: "uncertain", reason: reasonOf(row) } : { state: "running" };
  }

  return {
    claim,

    async audit(record) {
      const values = [record.at.toISOString(), record.tool, record.schemaVersion, toJsonText(record)];
      await query("INSERT INTO toolglass_audit (at, tool, schema_version, record) VALUES ($1, $2, $3, $4)", ...values);
    },

    async uncertain() {
      const rows = await query(`SELECT * FROM toolglass_claims WHERE ${IS_UNCERTAIN} ORDER BY claimed_at`);
      return rows.map((row) => ({
        tool: row.tool,
        key: JSON.parse(row.key),
        arguments: JSON.parse(row.arguments),
        reason: reasonOf(row),
        claimedAt: new Date(row.claimed_at),
      }));
    },

    async resolve(id, finding) {
      const where = `WHERE id = $1 AND ${IS_UNCERTAIN} RETURNING id`;
      const rows = finding.happened
        ? query(`UPDATE toolglass_claims SET state = 'done', reply = $2 ${where}`, idOf(id), toJsonText(finding.reply))
        : query(`DELETE FROM toolglass_claims ${where}`, idOf(id));
      return (await rows).length > 0;
    },
  };
}
