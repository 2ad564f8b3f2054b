"use client";
export { RunsPage as default } from "../../features/runs/page.tsx";
