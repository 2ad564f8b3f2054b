import { editsBetween, mostAlike } from "@toolglass/analysis/prompt-text";
import type { Edit, Sides } from "@toolglass/core/api/releases";
import type { Definition } from "@toolglass/core/api/summaries";
import { groupBy } from "@toolglass/core/group-by";
import type { JsonObject } from "@toolglass/core/json";
import { sum } from "@toolglass/core/sum";
import { diff } from "@toolglass/schemas/diff";
import { readDefinitions } from "../definitions.ts";
import { readPrompts, type Store } from "../prompts/versions.ts";
import { ofBoth, type Side } from "./sides.ts";

const MOST_VALUES = 2000;
const MOST_OF_A_NAME = 4;
const MOST_DETAILS = 5;
/** A rare value is missing from one side by chance. It counts once that side should have had it in this many runs. */
const LEAST_EXPECTED = 4;
/** Or once its share of the traffic has moved this far. */
const LEAST_MOVED = 0.25;

/** In how many runs a side used one model or prompt, or one content of a schema or tool. */
interface Use {
  of: Edit["of"];
  name: string;
  value: string;
  /** What the app calls that content of a schema. */
  declared?: string;
  count: number;
}

interface Uses {
  uses: Use[];
  /** Of each kind, the count that a value may have had and still be left out. It is 1 where none was. */
  unseen: Record<Use["of"], number>;
}

const unseenIn = (rows: readonly { runs: number | null }[]) => rows[MOST_VALUES - 1]?.runs ?? 1;

async function readUses({ db, cube }: Store, side: Side): Promise<Uses> {
  // Not calls, or one long run would make a rare value look common.
  const calls = { ...side, source: "modelCalls", measures: ["runs"], limit: MOST_VALUES } as const;
  const [models, prompts, toolsets, schemas] = await Promise.all([
    cube.ask({ ...calls, by: ["model"], having: ["model"] }),
    cube.ask({ ...calls, by: ["prompt"], having: ["prompt"] }),
    cube.ask({ ...calls, by: ["toolset"], having: ["toolset"] }),
    cube.ask({
      ...side,
      filters: { ...side.filters, kind: "output" },
      source: "attempts",
      by: ["schemaId", "version", "fingerprint"],
      measures: ["runs"],
      limit: MOST_VALUES,
    }),
  ]);
  const lists = await readDefinitions(
    db,
    toolsets.map(({ toolset }) => toolset),
  );
  const use = (of: Use["of"], name: string, value: string, count: number | null) => ({
    of,
    name,
    value,
    count: count ?? 0,
  });
  const uses = [
    ...models.map(({ model, runs }) => use("model", "", model, runs)),
    ...prompts.map(({ prompt, runs }) => use("prompt", "", prompt, runs)),
    ...schemas.map((row) => ({
      ...use("schema", row.schemaId, row.fingerprint || row.version, row.runs),
      declared: row.version,
    })),
    ...toolsets.flatMap(({ toolset, runs }) =>
      (lists.get(toolset)?.tools ?? []).map(({ name, fingerprint }) => use("tool", name, fingerprint, runs)),
    ),
  ];
  return {
    uses,
    unseen: { model: unseenIn(models), prompt: unseenIn(prompts), schema: unseenIn(schemas), tool: unseenIn(toolsets) },
  };
}

/** The values that `own` has and `other` lacks, or has far less of, commonest first. `scale` is the ratio of their runs. */
function gained(own: readonly Use[], other: readonly Use[], scale: number, unseen: number): string[] {
  const countsOf = (uses: readonly Use[]) =>
    new Map(
      Array.from(
        groupBy(uses, ({ value }) => value),
        ([value, same]) => [value, sum(same, ({ count }) => count)],
      ),
    );
  const [counts, others] = [countsOf(own), countsOf(other)];
  const [total, otherTotal] = [sum(own, ({ count }) => count), sum(other, ({ count }) => count)];
  return [...counts]
    .filter(([value, count]) => {
      if (Math.min(count, (count * scale) / unseen) < LEAST_EXPECTED) return false;
      return !others.has(value) || count / total - (others.get(value) ?? 0) / otherTotal >= LEAST_MOVED;
    })
    .sort(([, one], [, another]) => another - one)
    .slice(0, MOST_OF_A_NAME)
    .map(([value]) => value);
}

type Pair = Pick<Edit, "before" | "after" | "details">;

const inOrder = (lost: readonly string[], won: readonly string[]): Pair[] =>
  Array.from({ length: Math.max(lost.length, won.length) }, (_, at) => ({
    before: lost[at] ?? null,
    after: won[at] ?? null,
    details: [],
  }));

/** A service may have several prompts, so each new one is set beside the old one that it is most like. */
async function promptPairs({ db }: Store, lost: string[], won: string[]): Promise<Pair[]> {
  const [was, now] = await Promise.all([readPrompts(db, lost), readPrompts(db, won)]);
  const edited = [...now].flatMap(([after, text]) => {
    const before = mostAlike(text, was);
    return before ? [{ before, after, details: editsBetween(was.get(before) ?? "", text) }] : [];
  });
  const isLeft = (version: string) => !edited.some(({ before, after }) => version === before || version === after);
  return [...edited, ...inOrder(lost.filter(isLeft), won.filter(isLeft))];
}

function schemaPairs(contents: ReadonlyMap<string, Definition>, lost: string[], won: string[]): Pair[] {
  return inOrder(lost, won).map((pair) => {
    const [was, now] = [pair.before, pair.after].map((fingerprint) => {
      const { schema, description } = contents.get(fingerprint ?? "") ?? {};
      return schema && { schema: schema as JsonObject, description };
    });
    const changes = was && now ? diff(was, now).slice(0, MOST_DETAILS) : [];
    const details = changes.map(({ path, summary, breaking }) =>
      `${path} ${summary} (${breaking ? "breaking" : "compatible"})`.trim(),
    );
    return { ...pair, details };
  });
}

/** A version that was edited in place keeps its fingerprints, since its name does not tell them apart. */
function asDeclared(pair: Pair, uses: readonly Use[]): Pair {
  const nameOf = (content: string | null) => uses.find(({ value }) => value === content)?.declared ?? content;
  const [before, after] = [nameOf(pair.before), nameOf(pair.after)];
  return before === after ? pair : { ...pair, before, after };
}

/** What differs between two sides in models, prompts, schemas and tools. */
export async function readEdits(store: Store, sides: Sides<Side>, runs: Sides<number>): Promise<Edit[]> {
  const { before, after } = await ofBoth(sides, (side) => readUses(store, side));
  const keyOf = ({ of, name }: Use) => `${of} ${name}`;
  const [was, now] = [groupBy(before.uses, keyOf), groupBy(after.uses, keyOf)];
  // What one side never shows may only be what it did not send.
  const shown = [before, after].map(({ uses }) => new Set(uses.map(({ of }) => of)));
  const visible = after.uses.concat(before.uses).filter(({ of }) => shown.every((kinds) => kinds.has(of)));
  const changes = [...groupBy(visible, keyOf)].flatMap(([key, uses]) => {
    const [[{ of, name }], earlier, later] = [uses, was.get(key) ?? [], now.get(key) ?? []];
    const lost = gained(earlier, later, runs.after / runs.before, after.unseen[of]);
    const won = gained(later, earlier, runs.before / runs.after, before.unseen[of]);
    return lost.length + won.length > 0 ? { of, name, lost, won, uses } : [];
  });
  const contents = await readDefinitions(
    store.db,
    changes.flatMap(({ of, lost, won }) => (of === "schema" || of === "tool" ? [...lost, ...won] : [])),
  );
  const edits = changes.map(async ({ of, name, lost, won, uses }) => {
    const pairs = of === "prompt" ? await promptPairs(store, lost, won) : schemaPairs(contents, lost, won);
    return pairs.map((pair) => ({ of, name, ...asDeclared(pair, uses) }));
  });
  return (await Promise.all(edits)).flat();
}
