import type { ReactNode } from "react";
import { App } from "../shell/app.tsx";
import "./globals.css";

// Runs before the first paint, so that a chosen theme does not flash.
const RESTORE_THEME = `document.documentElement.dataset.theme=localStorage.theme??""`;

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <script>{RESTORE_THEME}</script>
        <App>{children}</App>
      </body>
    </html>
  );
}
