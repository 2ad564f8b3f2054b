"use client";
export { ToolPage as default } from "../../features/tools/tool-page.tsx";
