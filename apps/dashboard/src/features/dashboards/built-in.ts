import { dashboardFile } from "@toolglass/core/api/dashboards";
import cost from "../../../../../dashboards/cost.json";
import hallucinations from "../../../../../dashboards/hallucinations.json";
import overview from "../../../../../dashboards/overview.json";
import tools from "../../../../../dashboards/tools.json";

export const COST_BOARD = dashboardFile.parse(cost);
export const HALLUCINATIONS_BOARD = dashboardFile.parse(hallucinations);
export const OVERVIEW_BOARD = dashboardFile.parse(overview);
export const TOOLS_BOARD = dashboardFile.parse(tools);
