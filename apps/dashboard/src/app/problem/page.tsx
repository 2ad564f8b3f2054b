"use client";
export { ProblemPage as default } from "../../features/problems/problem-page.tsx";
