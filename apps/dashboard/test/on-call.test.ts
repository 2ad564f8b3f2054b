import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { type Inbox, startInbox } from "../../../collector/test/inbox.ts";
import { deliver, many, visit } from "../../../collector/test/library.ts";
import { type Dashboard, loaded, seriousFaults, startDashboard } from "./browser.ts";

const MINUTE = 60_000;
let inbox: Inbox;
let dashboard: Dashboard;

// Since release 2, the model sends a number of copies as a word.
beforeAll(async () => {
  inbox = await startInbox();
  inbox.statuses.set("/down", 503);
  const destinations = Object.fromEntries(
    ["hook", "down"].map((name) => [name, { type: "webhook", url: `${inbox.url}/${name}` }]),
  );
  const rules = [
    { name: "Failing tool", when: "failure_rate", of: "toolCalls", per: "tool", above: "20%", minCount: 10 },
  ];
  dashboard = await startDashboard({ config: { alerts: { every: "500ms", destinations, rules } } });
  const broken = { args: { title: "Dune", copies: "two" }, result: "Error: bad request" };
  const ago = (minutes: number) => Date.now() - minutes * MINUTE;
  await deliver(
    dashboard.toolglass,
    many(30, (index) => visit({ at: ago(50 - index) })),
    { "service.version": "1" },
  );
  await deliver(
    dashboard.toolglass,
    many(10, (index) => visit({ ...broken, at: ago(10 - index) })),
    { "service.version": "2" },
  );
});
afterAll(() => Promise.all([dashboard.stop(), inbox.stop()]));

const message = () => vi.waitUntil(() => inbox.taken("/hook")[0], { timeout: 30_000 });

test("from a webhook's link to the offending field in three clicks", async () => {
  // The first click is on the link.
  const { page, errors } = await dashboard.open((await message()).url);
  const text = (name: string) => page.getByRole("region", { name }).innerText();
  await loaded(page);
  expect(await seriousFaults(page)).toEqual([]);

  await page.locator("tr[data-row]").first().click();
  const field = page.locator('[data-offending="/copies"]').first();
  expect(await field.innerText()).toMatch(/"copies": "two"[\s\S]*must be integer/);
  await loaded(page);
  expect(await text("First appeared when it began")).toMatch(/Release 2\s+as it began/);
  expect(await text("What sets its runs apart")).toMatch(
    /Release 2(\s+Its runs)+\s+100% \(10 of 10\)\s+Other runs\s+0% \(0 of 30\)/,
  );
  expect(await text("A run that shows it")).toMatch(/its final reply was\s+It is on shelf 4\./);
  expect(await seriousFaults(page)).toEqual([]);

  await page.getByRole("link", { name: "Open this run" }).click();
  await page.waitForURL(/\/run\?/);
  expect(await field.innerText()).toContain('"two"');
  expect(errors).toEqual([]);
});

test("the alerts page shows what fired, and a delivery that fails", async () => {
  await vi.waitUntil(() => inbox.received.filter(({ path }) => path === "/down").length > 1, { timeout: 30_000 });
  const { page } = await dashboard.open("/alerts", { colorScheme: "dark" });
  await page.getByText(/1 message did not reach down: HTTP 503; still trying/).waitFor();
  expect(await page.locator("tr[data-row]").first().innerText()).toMatch(
    /100% \(10 of 10\)[\s\S]*Firing\s+hook: delivered\s+down: failed/,
  );
  expect(await seriousFaults(page)).toEqual([]);
});

test("a problem leads the overview until it is resolved", async () => {
  const { page } = await dashboard.open("/");
  const top = page.getByRole("region", { name: "Top problems" });
  await top.getByRole("link", { name: /find_book/ }).click();
  await page.getByRole("button", { name: "Resolve" }).click();
  await page.getByRole("button", { name: "Reopen" }).waitFor();
  await page.goBack();
  await expect.poll(() => top.innerText(), { timeout: 10_000 }).toMatch(/No open problem\s+40 runs checked/);
});
