"use client";
import { Page } from "../shell/page.tsx";
import { Empty } from "../ui/empty.tsx";

export default function PageFailed({ error }: { error: Error }) {
  return (
    <Page title="Error" scoped={false}>
      <Empty title="This page could not be drawn">{error.message}</Empty>
    </Page>
  );
}
