import { type FileHandle, open } from "node:fs/promises";
import { sum } from "@toolglass/core/sum";

/** On a disk that fills meanwhile, `writev` writes a part and does not fail. */
export async function writeWhole(file: FileHandle, data: readonly Buffer[]): Promise<void> {
  const { bytesWritten } = await file.writev(data as Buffer[]);
  if (bytesWritten < sum(data, ({ length }) => length)) throw new Error("No space left on device");
}

/** Makes the names in a folder outlive a power cut. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
