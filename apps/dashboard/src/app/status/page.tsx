"use client";
export { StatusPage as default } from "../../features/status/page.tsx";
