"use client";
import { SchemaRanking } from "../../features/schemas/ranking.tsx";
import { RetryPanel } from "../../features/schemas/retries.tsx";
import { UnusedTools } from "../../features/schemas/unused-tools.tsx";
import { Page } from "../../shell/page.tsx";

export default function SchemasPage() {
  return (
    <Page title="Schemas">
      <SchemaRanking />
      <div className="grid items-start gap-4 xl:grid-cols-[3fr_2fr]">
        <RetryPanel />
        <UnusedTools />
      </div>
    </Page>
  );
}
