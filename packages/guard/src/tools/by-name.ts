export function byName<Tool extends { name: string }>(tools: readonly Tool[]): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    if (named.has(tool.name)) throw new TypeError(`Two tools are named ${tool.name}`);
    named.set(tool.name, tool);
  }
  return named;
}
