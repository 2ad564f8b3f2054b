export interface Diagnosis {
  status: "ok" | "warning" | "failed";
  message: string;
  fix?: string;
}

export const ok = (message: string): Diagnosis => ({ status: "ok", message });
export const warning = (message: string, fix?: string): Diagnosis => ({ status: "warning", message, fix });
export const failed = (message: string, fix?: string): Diagnosis => ({ status: "failed", message, fix });
