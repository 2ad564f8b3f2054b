import { configureGlobal } from "fast-check";

// Property tests are repeatable. Set SEED to explore other inputs.
configureGlobal({ seed: Number(process.env.SEED ?? 20270102) });
