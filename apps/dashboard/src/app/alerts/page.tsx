"use client";
export { AlertsPage as default } from "../../features/alerts/page.tsx";
