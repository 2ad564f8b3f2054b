"use client";
import { Page } from "../shell/page.tsx";
import { Empty } from "../ui/empty.tsx";

export default function NotFound() {
  return (
    <Page title="Not found" scoped={false}>
      <Empty title="There is no such page" />
    </Page>
  );
}
