import { alertRule } from "@toolglass/core/alert-rules";
import { alertsRoute, saveRuleRoute } from "@toolglass/core/api/alerts";
import type { Saved } from "@toolglass/core/api/edits";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { client } from "../../lib/data.ts";
import { useMay } from "../../lib/session.ts";
import { useView } from "../../lib/view.tsx";
import { faultsOf } from "../../ui/form.tsx";
import { Link } from "../../ui/link.tsx";
import { Panel } from "../../ui/panel.tsx";
import { SaveBar } from "../../ui/save-bar.tsx";
import { CopyButton } from "../../ui/text.tsx";
import { Preview } from "./preview.tsx";
import { type Draft, definitionIn, RuleFields } from "./rule-fields.tsx";

interface EditorProps {
  start: Draft;
  /** `null` for a rule of the configuration file, and absent for a new one. */
  saved: Saved | null | undefined;
  destinations: string[];
  onReload(): void;
}

export function RuleEditor({ start, saved, destinations, onReload }: EditorProps) {
  const { href } = useView();
  const router = useRouter();
  const mayEdit = useMay("edit");
  const [draft, setDraft] = useState(start);
  const definition = definitionIn(draft);
  const faults = faultsOf(alertRule.safeParse({ name: "Draft", ...definition }).error);
  const toDo = definition.name ? faults : ["it needs a name", ...faults];
  const isReadOnly = saved === null || !mayEdit;
  const leave = () => router.push(href("/alerts"));
  const copy = JSON.stringify({ ...definition, name: `${definition.name} (copy)` });
  return (
    <>
      <Panel
        title="Rule"
        hint={saved === null && "From the configuration file, so it is read-only here"}
        actions={<CopyButton labelled label="Copy as JSON" text={() => JSON.stringify(definition)} />}
      >
        <div className="grid grid-cols-1 gap-4 p-4">
          <fieldset disabled={isReadOnly} className="grid min-w-0 grid-cols-1 gap-4 disabled:opacity-80">
            <RuleFields draft={draft} onChange={setDraft} destinations={destinations} />
          </fieldset>
          {toDo.length > 0 && (
            <p role="status" className="wrap-anywhere text-warn text-xs">
              Still to mend: {toDo.join("; ")}
            </p>
          )}
          {saved === null && mayEdit && (
            <Link href={href("/alerts", { draft: copy })} className="button w-fit">
              Edit a copy
            </Link>
          )}
          {!isReadOnly && (
            <SaveBar
              saved={saved}
              listPath={alertsRoute.path}
              isValid={toDo.length === 0}
              send={(edit, isDeletion) => client.call(saveRuleRoute, { ...edit, rule: isDeletion ? null : definition })}
              onDone={leave}
              onCancel={leave}
              onReload={onReload}
            />
          )}
        </div>
      </Panel>
      {faults.length === 0 && <Preview definition={definition} />}
    </>
  );
}
