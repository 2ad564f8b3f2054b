import { groupBy } from "@toolglass/core/group-by";

interface Seen {
  firstSeen: number;
  lastSeen: number;
}

/**
 * For the releases of one service and environment, the one that each replaced: the newest of those that were still out
 * when it came, or else the last to go. After a rollback, that is not the one rolled back.
 */
export function previousOfEach<Release extends Seen>(releases: readonly Release[]): Map<Release, Release | undefined> {
  const previous = new Map<Release, Release | undefined>();
  const inOrder = releases.toSorted((a, b) => a.firstSeen - b.firstSeen || a.lastSeen - b.lastSeen);
  const out: Release[] = [];
  let lastToGo: Release | undefined;
  for (const [time, together] of groupBy(inOrder, ({ firstSeen }) => firstSeen)) {
    out.length = out.findLastIndex(({ lastSeen }) => lastSeen >= time) + 1;
    for (const release of together) previous.set(release, out.at(-1) ?? lastToGo);
    for (const release of together) {
      out.push(release);
      if (release.lastSeen >= (lastToGo?.lastSeen ?? 0)) lastToGo = release;
    }
  }
  return previous;
}
