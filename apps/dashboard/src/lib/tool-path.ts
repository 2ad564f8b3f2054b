import { parseJson } from "@toolglass/core/json";

/** The tool names in a value of the dimension `path`. */
export function toolsIn(path: string): string[] {
  const names = parseJson(path);
  return Array.isArray(names) ? names.map(String) : [];
}
