"use client";
export { CostPage as default } from "../../features/cost/page.tsx";
