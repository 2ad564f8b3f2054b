"use client";
import { useQueryStates } from "nuqs";
import { VERSION_PARAMS } from "../../features/schemas/links.ts";
import { VersionView } from "../../features/schemas/version-view.tsx";
import { Page } from "../../shell/page.tsx";

export default function SchemaPage() {
  const [{ id, kind, version }] = useQueryStates(VERSION_PARAMS);
  return (
    <Page title={id || "Schema"}>
      <VersionView schemaId={id} kind={kind ?? undefined} version={version ?? undefined} />
    </Page>
  );
}
