import { groupBy } from "@toolglass/core/group-by";
import type { Row } from "@toolglass/core/measures";
import type { Aspect } from "@toolglass/core/stacks";
import { sum } from "@toolglass/core/sum";
import type { RunsTarget } from "../../lib/url.ts";

export const MODEL_MEASURES = ["calls", "withUsage", "withPrompt", "withReply", "withOutputSchema"] as const;
export const TOOL_MEASURES = ["calls", "withToolList", "withArguments", "withResult"] as const;

type ModelRow = Row<"service" | "stack", (typeof MODEL_MEASURES)[number]>;
type ToolRow = Row<"service" | "stack", (typeof TOOL_MEASURES)[number]>;

export interface Sight {
  seen: number;
  of: number;
  noun: string;
  to: RunsTarget;
  /** `unused`: nothing in the range needed it. `unsure`: it cannot be told whether anything did. */
  level: "visible" | "partly" | "hidden" | "unused" | "unsure";
}

export interface Coverage {
  service: string;
  /** Busiest first. */
  stacks: string[];
  sights: Record<Aspect, Sight>;
}

/** Failed requests have no tokens and failed calls no result, so full sight is a little under all calls. */
const NEARLY_ALL = 0.8;

const levelOf = (seen: number, of: number): Sight["level"] =>
  seen === 0 ? "hidden" : seen < of * NEARLY_ALL ? "partly" : "visible";

export function coverageOf(services: string[], modelRows: ModelRow[], toolRows: ToolRow[]): Coverage[] {
  const modelsBy = groupBy(modelRows, (row) => row.service);
  const toolsBy = groupBy(toolRows, (row) => row.service);
  return services.map((service) => {
    const [models, tools] = [modelsBy.get(service) ?? [], toolsBy.get(service) ?? []];
    // With replies hidden, tools may have been called unseen.
    const none = models.some((row) => row.withReply) ? "unused" : "unsure";
    function sight<M extends string>(
      rows: Row<never, M | "calls">[],
      source: "modelCalls" | "toolCalls",
      measure: M,
    ): Sight {
      const [seen, of] = [sum(rows, (row) => row[measure]), sum(rows, (row) => row.calls)];
      const noun = source === "toolCalls" ? "tool call" : "model call";
      return { seen, of, noun, to: { source, measure, service }, level: of ? levelOf(seen, of) : none };
    }
    const schemas = sight(models, "modelCalls", "withOutputSchema");
    return {
      service,
      stacks: [...new Set([...models, ...tools].map((row) => row.stack))].filter(Boolean),
      sights: {
        definitions: sight(tools, "toolCalls", "withToolList"),
        arguments: sight(tools, "toolCalls", "withArguments"),
        results: sight(tools, "toolCalls", "withResult"),
        // Most calls ask for no structured output, so a share of all calls says nothing.
        outputSchemas: { ...schemas, level: schemas.seen ? "visible" : "unsure" },
        tokens: sight(models, "modelCalls", "withUsage"),
        prompts: sight(models, "modelCalls", "withPrompt"),
      },
    };
  });
}
