import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type ClickHouseClient, ClickHouseLogLevel, type ClickHouseSettings, createClient } from "@clickhouse/client";
import { type Database, type Insert, LANE_SETTINGS, type Lane, SETTINGS, StorageError } from "./database.ts";
import type { Sql } from "./sql.ts";

const settingsOf = (lane: Lane): ClickHouseSettings =>
  Object.fromEntries(Object.entries({ ...SETTINGS, wait_end_of_query: 1, ...LANE_SETTINGS[lane] }));

/** An exporter gives up after 10 s, so a write that hangs must be refused before that. */
const TIMEOUT_MS: Record<Lane, number> = { ingest: 8000, settle: 130_000, read: 30_000, upkeep: 3_600_000 };

class Servers implements Database {
  readonly isExclusive = false;
  #turn = 0;

  constructor(
    private readonly shards: readonly ClickHouseClient[],
    readonly cluster: string | undefined,
  ) {}

  async #exec(query: string, lane: Lane, data?: readonly Buffer[], shard?: ClickHouseClient): Promise<Buffer> {
    try {
      const client = shard ?? (this.shards[this.#turn++ % this.shards.length] as ClickHouseClient);
      const options = {
        query,
        clickhouse_settings: settingsOf(lane),
        abort_signal: AbortSignal.timeout(TIMEOUT_MS[lane]),
      };
      const { stream } = await client.exec(
        data ? { ...options, values: Readable.from(data, { objectMode: false }) } : options,
      );
      return await buffer(stream);
    } catch (error) {
      throw new StorageError(error);
    }
  }

  read(query: Sql, format: string, lane: Lane): Promise<Buffer> {
    return this.#exec(`${query.text} FORMAT ${format}`, lane);
  }

  async run(statement: Sql, lane: Lane): Promise<void> {
    await this.#exec(statement.text, lane);
  }

  async runOnEveryShard(statement: Sql): Promise<void> {
    await Promise.all(this.shards.map((shard) => this.#exec(statement.text, "upkeep", undefined, shard)));
  }

  async insert({ table, columns, format, data }: Insert, lane: Lane): Promise<void> {
    await this.#exec(`INSERT INTO ${table} (${columns}) FORMAT ${format}`, lane, data);
  }

  async close(): Promise<void> {
    await Promise.all(this.shards.map((shard) => shard.close()));
  }
}

async function connect(url: URL): Promise<ClickHouseClient> {
  const database = decodeURIComponent(url.pathname.slice(1)) || "toolglass";
  const options = {
    url: url.origin,
    username: decodeURIComponent(url.username) || "default",
    password: decodeURIComponent(url.password),
    application: "toolglass",
    max_open_connections: 32,
    request_timeout: TIMEOUT_MS.upkeep,
    log: { level: ClickHouseLogLevel.OFF },
  };
  const probe = createClient(options);
  try {
    const query_params = { database };
    const found = await probe.query({
      query: "EXISTS DATABASE {database:Identifier}",
      query_params,
      format: "TabSeparated",
    });
    // Asked first, since a user with a database of its own often may not create one.
    if ((await found.text()).trim() !== "1") {
      await probe.command({ query: "CREATE DATABASE IF NOT EXISTS {database:Identifier}", query_params });
    }
  } catch (error) {
    throw new StorageError(`${url.origin}: ${(error as Error).message}`);
  } finally {
    await probe.close();
  }
  return createClient({ ...options, database });
}

/** One server, or one for each shard of `cluster`. */
export async function openServers(urls: readonly URL[], cluster: string | undefined): Promise<Database> {
  return new Servers(await Promise.all(urls.map(connect)), cluster);
}
