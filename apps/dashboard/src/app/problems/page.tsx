"use client";
export { ProblemsPage as default } from "../../features/problems/problems-page.tsx";
