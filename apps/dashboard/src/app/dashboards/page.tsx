"use client";
export { DashboardsPage as default } from "../../features/dashboards/page.tsx";
