"use client";
export { ToolsPage as default } from "../../features/tools/tools-page.tsx";
