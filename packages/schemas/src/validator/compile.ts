import { canonicalJson, type Json, type JsonObject } from "@toolglass/core/json";
import { _, Ajv2020, type CodeKeywordDefinition, Name, type ValidateFunction } from "ajv/dist/2020.js";
import { linearPattern } from "../patterns.ts";

// The steps that one validation may take grow with its value, up to what an ordinary value of a few megabytes needs.
const BASE_STEPS = 30_000;
const STEPS_PER_CHARACTER = 100;
const MAX_STEPS = 2_000_000;

/** What compiled code calls as `this`: one schema's enums, and what is left of the budget. */
export class Context {
  private left = 0;
  /** The value, until its size has been added to the budget. Most need no measuring. */
  private unmeasured: Json | undefined;
  private readonly sets: (Set<Json> | undefined)[] = [];

  constructor(readonly enums: readonly Json[][]) {}

  run(validator: ValidateFunction, value: Json): boolean {
    this.left = BASE_STEPS;
    this.unmeasured = value;
    try {
      return validator.call(this, value);
    } finally {
      this.unmeasured = undefined;
    }
  }

  /** Throws once the budget is spent, which ends exponential and endless schemas. */
  spend(steps: number, value?: Json): void {
    this.left -= steps;
    if (typeof value === "string") this.left -= value.length >> 4;
    else if (Array.isArray(value)) this.left -= value.length;
    else if (typeof value === "object") for (const _key in value) this.left--;
    if (this.left < 0 && this.unmeasured !== undefined) {
      this.left += Math.min(MAX_STEPS, STEPS_PER_CHARACTER * JSON.stringify(this.unmeasured).length);
      this.unmeasured = undefined;
    }
    if (this.left < 0) throw new RangeError("validation is over its budget");
  }

  isMember(index: number, value: Json): boolean {
    const members = this.enums[index] ?? [];
    if (typeof value !== "object" || value === null) {
      if (members.length <= 16) return members.includes(value);
      this.sets[index] ??= new Set(members);
      return this.sets[index].has(value);
    }
    const text = this.text(value);
    return members.some((member) => this.text(member) === text);
  }

  /** Ajv's own `uniqueItems` compares every pair. */
  isDistinct(items: Json[]): boolean {
    return new Set(items.map((item) => this.text(item))).size === items.length;
  }

  private text(value: Json): string {
    const text = canonicalJson(value);
    this.spend(1 + (text.length >> 3));
    return text;
  }
}

const ERRORS = new Name("errors");

const KEYWORDS: CodeKeywordDefinition[] = [
  {
    keyword: "spend",
    before: "$ref",
    // After a failed reference Ajv copies all the errors so far.
    code: ({ gen, schema, parentSchema, data }) =>
      void gen.code(_`this.spend(${parentSchema.$ref ? _`${schema} + (${ERRORS} >> 5)` : schema}, ${data})`),
  },
  {
    // At worst, a pattern runs its whole program on every character.
    keyword: "scan",
    type: "string",
    before: "pattern",
    code: ({ gen, schema, data }) => void gen.code(_`this.spend((${schema} * ${data}.length) / 64)`),
  },
  {
    keyword: ["member", "constant"],
    error: { message: "", params: ({ schema }) => _`{index: ${schema}}` },
    code: (cxt) => cxt.pass(_`this.isMember(${cxt.schema}, ${cxt.data})`),
  },
  {
    keyword: "distinct",
    type: "array",
    error: { message: "must not have duplicate items" },
    code: (cxt) => cxt.pass(_`this.isDistinct(${cxt.data})`),
  },
  {
    // Ajv lists the errors of all branches in a row. This adds one after each branch, which says how many were its own.
    keyword: "group",
    trackErrors: true,
    error: { message: "", params: ({ errsCount }) => _`{size: ${ERRORS} - ${errsCount}}` },
    code(cxt) {
      const valid = cxt.gen.name("valid");
      cxt.mergeEvaluated(cxt.subschema({ keyword: "group" }, valid));
      cxt.pass(valid, () => cxt.error(true));
    },
  },
];

const regExp = Object.assign(
  (source: string) => {
    const pattern = linearPattern(source);
    if (!pattern) throw new Error(`no linear matcher for ${source}`);
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => pattern.test(text), toString: () => source };
  },
  { code: "linearPattern" },
);

/** An Ajv instance keeps all that it ever compiled, so each serves only this many schemas. */
const USES = 50;

function compiler(allErrors: boolean) {
  let ajv: Ajv2020 | undefined;
  let uses = 0;
  return (schema: JsonObject): ValidateFunction => {
    if (!ajv || uses++ % USES === USES - 1) {
      ajv = new Ajv2020({
        allErrors,
        keywords: KEYWORDS,
        code: { regExp, optimize: false },
        passContext: true,
        ownProperties: true,
        multipleOfPrecision: 8,
        loopRequired: 2,
        inlineRefs: false,
        meta: false,
        validateSchema: false,
        addUsedSchema: false,
        strict: false,
        logger: false,
      });
    }
    // Tracking what was evaluated is slow, and Ajv's code for it can throw, so only schemas that need it get it.
    ajv.opts.unevaluated = /"unevaluated(?:Items|Properties)":/.test(JSON.stringify(schema));
    return ajv.compile(schema);
  };
}

export const compileForAllErrors = compiler(true);
export const compileForFirstError = compiler(false);
