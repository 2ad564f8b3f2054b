import { config } from "zod";

// Otherwise zod probes for `eval`, which the Content-Security-Policy forbids and reports.
config({ jitless: true });
