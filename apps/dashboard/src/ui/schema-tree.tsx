import { isObject } from "@toolglass/core/json";
import { type ReactNode, useMemo } from "react";
import { MAX_FIELDS, type SchemaField, schemaFields } from "../lib/schema-fields.ts";
import { LongText } from "./text.tsx";

interface SchemaTreeProps {
  schema: unknown;
  /** Paths to draw as failing, as in a violation's `path`. */
  marked?: ReadonlySet<string>;
  /** At the right of a field, such as its count of failures. */
  aside?: (field: SchemaField) => ReactNode;
  /** Under a field, such as the values that models sent. */
  below?: (field: SchemaField) => ReactNode;
}

export function SchemaTree({ schema, marked, aside, below }: SchemaTreeProps) {
  const fields = useMemo(() => (isObject(schema) ? schemaFields(schema) : []), [schema]);
  if (fields.length === 0) return <p className="px-4 py-3 text-muted">This schema declares no fields.</p>;
  return (
    <ul className="divide-y">
      {fields.map((field) => (
        <li
          key={field.path}
          data-field={field.path}
          data-offending={marked?.has(field.path) ? field.path : undefined}
          className="py-2 pr-4 data-offending:bg-bad-wash data-offending:shadow-[inset_2px_0_var(--color-fill-bad)]"
          style={{ paddingLeft: 16 + field.depth * 16 }}
        >
          <div className="flex flex-wrap items-baseline gap-x-2">
            <code className="wrap-anywhere font-semibold">{field.name === "*" ? "[each item]" : field.name}</code>
            <code className="min-w-0 text-muted">
              <LongText text={field.summary} limit={160} />
            </code>
            {field.required && <span className="text-soft text-xs">required</span>}
            <span className="ml-auto text-xs">{aside?.(field)}</span>
          </div>
          {field.description && (
            <p className="text-soft text-xs">
              <LongText text={field.description} limit={300} />
            </p>
          )}
          {below?.(field)}
        </li>
      ))}
      {fields.length === MAX_FIELDS && <li className="px-4 py-2 text-muted">Only the first {MAX_FIELDS} fields.</li>}
    </ul>
  );
}
