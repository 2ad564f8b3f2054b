"use client";
export { TelemetryPage as default } from "../../features/telemetry/page.tsx";
