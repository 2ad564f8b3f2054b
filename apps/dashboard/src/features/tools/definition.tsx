import { definitionRoute } from "@toolglass/core/api/summaries";
import { UNDECLARED } from "@toolglass/core/measures";
import { sum } from "@toolglass/core/sum";
import { useState } from "react";
import { useCall, useRows } from "../../lib/data.ts";
import { formatAgo, plural } from "../../lib/format.ts";
import { useView } from "../../lib/view.tsx";
import { NothingVisible } from "../../ui/empty.tsx";
import { JsonView } from "../../ui/json-view.tsx";
import { Link, RunsLink } from "../../ui/link.tsx";
import { Segments } from "../../ui/menu.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { SchemaTree } from "../../ui/schema-tree.tsx";
import { LongText } from "../../ui/text.tsx";

const FORMS = [
  ["fields", "Fields"],
  ["json", "JSON"],
] as const;

function Version({ tool, fingerprint, raw }: { tool: string; fingerprint: string; raw: boolean }) {
  const definition = useCall(definitionRoute, { fingerprint });
  const filter = { kind: "tool", schemaId: tool, fingerprint };
  const violations = useRows({ source: "violations", by: ["field", "keyword"], measures: ["violations"], ...filter });
  const broken = violations.data?.filter(({ keyword }) => keyword !== UNDECLARED) ?? [];
  return (
    <Loaded query={definition}>
      {({ name, description, schema }) =>
        raw ? (
          <div className="p-4">
            <JsonView text={JSON.stringify({ name, description, parameters: schema })} lines={80} />
          </div>
        ) : (
          <>
            <p className="border-b px-4 py-3 text-soft">
              {description ? <LongText text={description} /> : "The model was given no description."}
            </p>
            <SchemaTree
              schema={schema}
              marked={new Set(broken.map(({ field }) => field))}
              aside={({ path }) => {
                const count = sum(broken, (row) => (row.field === path ? row.violations : 0));
                const to = { source: "violations", measure: "violations", ...filter, field: path } as const;
                return (
                  count > 0 && (
                    <RunsLink to={to}>
                      <span className="text-bad">{plural(count, "violation")}</span>
                    </RunsLink>
                  )
                );
              }}
            />
          </>
        )
      }
    </Loaded>
  );
}

/** The description and schema exactly as the model received them, in each version that was called. */
export function Definition({ tool }: { tool: string }) {
  const { now, href } = useView();
  const [form, setForm] = useState<(typeof FORMS)[number][0]>("fields");
  const [chosen, choose] = useState<string>();
  const versions = useRows({
    source: "attempts",
    kind: "tool",
    schemaId: tool,
    by: ["fingerprint"],
    measures: ["lastSeen", "attempts"],
    limit: 20,
  });
  const known = versions.data?.filter(({ fingerprint }) => fingerprint) ?? [];
  const current = known.find(({ fingerprint }) => fingerprint === chosen) ?? known[0];
  const actions = current && (
    <>
      {known.length > 1 && (
        <select
          aria-label="Version"
          className="field"
          value={current.fingerprint}
          onChange={(event) => choose(event.target.value)}
        >
          {known.map(({ fingerprint, attempts, lastSeen }) => (
            <option key={fingerprint} value={fingerprint}>
              {fingerprint.slice(0, 8)} · {plural(attempts, "call")} · {formatAgo(lastSeen ?? now, now)}
            </option>
          ))}
        </select>
      )}
      <Segments label="Form" options={FORMS} value={form} onChange={setForm} />
      <Link className="button" href={href("/schema", { id: tool, kind: "tool", version: current.fingerprint })}>
        Versions and advice
      </Link>
    </>
  );
  return (
    <Panel title="Definition" hint="As the model received it" actions={actions}>
      <Loaded query={versions}>
        {() =>
          current ? (
            <Version tool={tool} fingerprint={current.fingerprint} raw={form === "json"} />
          ) : (
            <NothingVisible>No call in this range came with this tool's definition.</NothingVisible>
          )
        }
      </Loaded>
    </Panel>
  );
}
