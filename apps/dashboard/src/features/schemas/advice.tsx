import { type SchemaVersion, schemaAdviceRoute } from "@toolglass/core/api/schemas";
import { CircleCheck } from "lucide-react";
import { useScoped } from "../../lib/data.ts";
import { plural } from "../../lib/format.ts";
import { Badge } from "../../ui/badge.tsx";
import { Empty } from "../../ui/empty.tsx";
import { RunsLink } from "../../ui/link.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { schemaInput, violationsOf } from "./links.ts";
import { fieldName } from "./wording.ts";

const SHOWN_PATHS = 8;

export const useAdvice = (version: SchemaVersion) =>
  useScoped(schemaAdviceRoute, { ...schemaInput(version), version: version.version });

/** One line for all the fields that a note applies to, in the order given. */
function merged<T extends { path: string }>(notes: T[], keyOf: (note: T) => string) {
  const groups = new Map<string, T & { key: string; paths: string[] }>();
  for (const note of notes) {
    const key = keyOf(note);
    groups.get(key)?.paths.push(note.path) ?? groups.set(key, { ...note, key, paths: [note.path] });
  }
  return [...groups.values()];
}

function Paths({ paths }: { paths: string[] }) {
  return (
    <code className="wrap-anywhere min-w-0 font-semibold">
      {paths.slice(0, SHOWN_PATHS).map(fieldName).join(", ")}
      {paths.length > SHOWN_PATHS && ` and ${paths.length - SHOWN_PATHS} more`}
    </code>
  );
}

export function LintPanel({ version }: { version: SchemaVersion }) {
  return (
    <Panel title="Advice" hint="First the fields that fail most">
      <Loaded query={useAdvice(version)}>
        {({ advice }) =>
          advice.length === 0 ? (
            <Empty icon={<CircleCheck className="text-good" />} title="No advice for this schema" />
          ) : (
            <ul className="divide-y">
              {merged(advice, ({ message, failures, path }) => (failures ? `${path} ${message}` : message)).map(
                (note) => (
                  <li key={note.key} className="px-4 py-2">
                    <p className="flex items-baseline gap-2">
                      {note.severity === "error" && <Badge tone="bad">Error</Badge>}
                      <Paths paths={note.paths} />
                      {note.failures > 0 && (
                        <span className="ml-auto whitespace-nowrap text-bad text-xs">
                          <RunsLink to={violationsOf({ ...version.filter, field: note.path })}>
                            {plural(note.failures, "failure")} here
                          </RunsLink>
                        </span>
                      )}
                    </p>
                    <p className="wrap-anywhere text-soft">{note.message}</p>
                  </li>
                ),
              )}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

export function PortabilityPanel({ version }: { version: SchemaVersion }) {
  const query = useAdvice(version);
  return (
    <Panel title="Portability" hint={query.data && `Strict modes, as of ${query.data.portability.asOf}`}>
      <Loaded query={query}>
        {({ portability }) => (
          <ul className="divide-y">
            {portability.providers.map(({ provider, obstacles }) => (
              <li key={provider} className="px-4 py-2">
                <p className="flex items-center justify-between font-medium">
                  {provider}
                  {obstacles.some(({ effect }) => effect === "refused") ? (
                    <Badge tone="warn">Refused</Badge>
                  ) : (
                    <Badge tone={obstacles.length ? "neutral" : "good"}>
                      {obstacles.length ? "Partly enforced" : "Accepted"}
                    </Badge>
                  )}
                </p>
                {merged(obstacles, ({ keyword, message }) => `${keyword}: ${message}`).map(({ key, paths }) => (
                  <p key={key} className="mt-0.5 text-soft text-xs">
                    <Paths paths={paths} /> {key}
                  </p>
                ))}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Panel>
  );
}
