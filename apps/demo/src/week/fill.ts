import { setTimeout as sleep } from "node:timers/promises";
import { createRandom } from "./random.ts";
import { liveScene, type StoryName, scenesOfWeek } from "./scenes.ts";
import { openStage } from "./stage.ts";

const RUNS_PER_DELIVERY = 100;
const WEEK_SEED = 1;

export interface Target {
  url: string;
  ingestKey?: string;
}

export interface WeekOptions extends Target {
  /** 200 are enough to show every incident. */
  runs?: number;
  /** The end of the week. */
  now?: number;
  onProgress?(done: number, total: number): void;
}

/** Sends a week of runs, and gives the trace id of the latest run of each story once the collector has them all. */
export async function fillWeek(options: WeekOptions): Promise<Record<StoryName, string>> {
  const { url, ingestKey, runs = 1500, now = Date.now(), onProgress } = options;
  const scenes = scenesOfWeek(createRandom(WEEK_SEED), runs, now);
  const stage = await openStage({ url, ingestKey });
  const latest = {} as Record<StoryName, string>;
  try {
    for (const [index, scene] of scenes.entries()) {
      latest[scene.name] = await stage.play(scene);
      if (index % RUNS_PER_DELIVERY === 0) await stage.deliver();
      onProgress?.(index + 1, scenes.length);
    }
    await stage.deliver();
    return latest;
  } finally {
    await stage.close();
  }
}

/** Goes on in real time, with the incidents still live, until the process ends. */
export async function keepSending(target: Target): Promise<never> {
  const random = createRandom(Date.now());
  const stage = await openStage(target);
  for (;;) {
    await stage.play(liveScene(random));
    await stage.deliver();
    await sleep(random.between(1000, 6000));
  }
}
