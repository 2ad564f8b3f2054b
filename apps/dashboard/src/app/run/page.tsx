"use client";
export { RunPage as default } from "../../features/run/page.tsx";
