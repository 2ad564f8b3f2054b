"use client";
export { SequencesPage as default } from "../../features/sequences/page.tsx";
