"use client";
export { HallucinationsPage as default } from "../../features/hallucinations/page.tsx";
