/** The parts of Standard Schema and Standard JSON Schema that the guard uses. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly types?: { readonly input: Input; readonly output: Output };
    readonly validate: (value: unknown) => StandardResult<Output> | Promise<StandardResult<Output>>;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => Record<string, unknown> };
  };
}

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
}

type StandardResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

export type JsonSchema = { readonly [keyword: string]: unknown; readonly "~standard"?: never };

/** A zod 4 schema, another Standard Schema that gives JSON Schema, or plain JSON Schema. */
export type Schema = StandardSchema | JsonSchema;

export type InputOf<S> = S extends StandardSchema<infer Input, unknown> ? Input : unknown;
export type OutputOf<S> = S extends StandardSchema<unknown, infer Output> ? Output : unknown;

/** One thing to mend, as the model and the app are told of it. */
export interface Issue {
  /** A JSON Pointer. Empty for the whole value. */
  field: string;
  /** The JSON Schema keyword, else `refinement`, `not_json`, `truncated` or `unchecked`. */
  kind: string;
  message: string;
}
