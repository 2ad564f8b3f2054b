import { init } from "./index.ts";

init();
