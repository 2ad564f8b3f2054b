import { Recent } from "../recent.ts";

interface Seen {
  parentId: string | undefined;
}

const seen = new Recent<Seen>();

export const noteResponse = (id: string, { parentId }: Seen): void => seen.add(id, { parentId });

/** Where our own span for this reply stands, if we saw it at the wire. */
export const spanOfResponse = (id: unknown): Seen | undefined =>
  typeof id === "string" ? seen.all(id).at(-1) : undefined;
