// A call that waits for approval or consent was never sent, so whatever ends it, it did not run.

import type { Page } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { test as base, button, expect, list, live, pick, signIn, thread, Visitor } from "./fixtures";

const test = base.extend<{ approver: Page }>({
  // Playwright turns the back/forward cache off, and a visitor's browser has it on.
  launchOptions: [
    ({ launchOptions }, use) => use({ ...launchOptions, ignoreDefaultArgs: ["--disable-back-forward-cache"] }),
    { scope: "worker" },
  ],
  /** The console of the member who must approve `refund`, open at the conversation. */
  approver: async ({ api, site, server, newMember, chat: { visitor, conversation } }, use) => {
    const { page, id } = await newMember("Member Two");
    await api.request("PUT", `/sites/${site.key}/policies`, { name: "refund", policy: { approvers: [id] } });
    await visitor.declare({ name: "refund" });
    await page.goto(`${server.url}/inbox/${conversation.id}`);
    await live(page);
    await use(page);
  },
});

async function startCall(page: Page, name: string) {
  const form = await pick(page, name);
  await button(form, "Run").click();
  return form;
}

const signsOfApproval = (approver: Page) => [
  button(approver, "Approve"),
  list(approver).getByRole("link", { name: "Approve refund?" }),
];

async function expectAsked(approver: Page) {
  for (const sign of signsOfApproval(approver)) await expect(sign).toBeVisible();
  await expect(approver).toHaveTitle(/^\(1\)/);
}

async function expectNoLongerAsked(approver: Page) {
  for (const sign of signsOfApproval(approver)) await expect(sign).toHaveCount(0);
  await expect(approver).toHaveTitle("Inbox · Pagehand");
}

async function expectRefused(page: Page, reason: string) {
  for (const card of [thread(page).locator(".call"), page.getByRole("form").locator(".call")]) {
    await expect(card).toContainText(new RegExp(`Did not run.*${reason}`));
  }
  await expect(page.locator("body")).not.toContainText(/may have run|no page open|Cancel call/i);
}

test("a reload while the visitor is asked refuses the call", async ({ page, chat: { visitor } }) => {
  await visitor.declare({ name: "pay", confirm: true });
  await startCall(page, "pay");
  await expect(button(visitor.page, "Allow")).toBeVisible();
  await visitor.page.reload();
  await expectRefused(page, "The visitor left that page");
  await expect(visitor.thread).toContainText("Did not run");
  await expect(button(visitor.page, "Allow")).toHaveCount(0);
});

test("moving to another page during approval refuses the call", async ({
  page,
  approver,
  host,
  server,
  site,
  chat: { visitor, conversation },
}) => {
  await startCall(page, "refund");
  await expectAsked(approver);
  const next = host.serve("/next", htmlPage(snippet(server.url, site.key)));
  await visitor.page.evaluate(
    (href) => document.body.insertAdjacentHTML("afterbegin", `<a href="${href}">Next</a>`),
    next,
  );
  await visitor.page.getByRole("link", { name: "Next" }).click();
  await expectRefused(page, "The visitor left that page");
  await expectNoLongerAsked(approver);
  await expect.poll(async () => (await conversation.get()).online).toBe(true);
});

test("resolving during approval refuses the call", async ({ page, approver, chat: { visitor, conversation } }) => {
  await startCall(page, "refund");
  await expectAsked(approver);
  await conversation.post("/resolve");
  await expectRefused(page, "is resolved");
  await expectNoLongerAsked(approver);
  expect(await visitor.received()).toEqual([]);
});

test("its caller alone can cancel a call that waits for approval", async ({ page, approver, chat: { visitor } }) => {
  await startCall(page, "refund");
  await expectAsked(approver);
  await expect(button(approver, "Cancel call")).toHaveCount(0);
  await page.route("**/cancel", (route) => route.abort());
  await button(thread(page), "Cancel call").click();
  await expect(thread(page).getByRole("alert")).toContainText("cannot be reached");
  await expectAccessible(page);

  await page.unroute("**/cancel");
  await expectRefused(page, "cancelled before it was sent");
  await expect(thread(page).getByRole("alert")).toHaveCount(0);
  await expectNoLongerAsked(approver);
  expect(await visitor.received()).toEqual([]);
});

test("cancelling from the form closes the visitor's prompt", async ({ page, chat: { visitor } }) => {
  await visitor.declare({ name: "pay", confirm: true });
  const form = await startCall(page, "pay");
  await expect(button(visitor.page, "Allow")).toBeVisible();
  await button(form, "Cancel call").click();
  await expectRefused(page, "cancelled before it was sent");
  await expect(button(visitor.page, "Allow")).toHaveCount(0);
  await expect(visitor.thread).toContainText(/Did not run.*It was cancelled/);
  expect(await visitor.received()).toEqual([]);
});

test("a cancel that comes after the visitor's yes says so", async ({ page, chat: { visitor } }) => {
  await visitor.page.evaluate(() => {
    window.flowWidget.defineFunction({ name: "pay", confirm: true, handler: () => new Promise(() => {}) });
  });
  await startCall(page, "pay");
  await page.route("**/cancel", async (route) => {
    await button(visitor.page, "Allow").click();
    await expect(thread(page)).toContainText("Running");
    await route.continue();
  });
  await button(thread(page), "Cancel call").click();
  await expect(thread(page).getByRole("alert")).toContainText("cannot be cancelled");
  await expect(button(page, "Cancel call")).toHaveCount(0);
});

test("after a crash, the form says that a waiting call did not run", async ({ page, context, host, startServer }) => {
  const server = await startServer();
  const [admin, site] = [await server.addMember(), await server.addSite()];
  const visitor = new Visitor(await context.newPage());
  await visitor.page.goto(host.serve("/shop", htmlPage(snippet(server.url, site.key))));
  await visitor.say("Hello");
  await visitor.declare({ name: "pay", confirm: true });
  const conversation = await new Api(server.url, admin.token).join(site.key, "Hello");
  await page.goto(`${server.url}/inbox/${conversation.id}`);
  await signIn(page, admin);
  const form = await startCall(page, "pay");
  await expect(button(form, "Cancel call")).toBeVisible();
  await server.kill();
  await server.start();
  await expectRefused(page, "The server restarted before the call was sent");
  await expect(button(visitor.page, "Allow")).toHaveCount(0);
});

test("an admin sees the background jobs, and the last error of each", async ({ page, open }) => {
  await open("/settings/admin-log");
  await expect(page.getByText("None has failed.")).toBeVisible();
  await page.getByText("Background jobs").click();
  const jobs = page.getByRole("list", { name: "Background jobs" }).getByRole("listitem");
  await expect(jobs.filter({ hasText: "Applying retention" })).toContainText("No errors");

  const failed = {
    name: "newer_job",
    server: null,
    last_error: "The disk is full.",
    failed_at: "2026-03-04T12:00:00Z",
  };
  await page.route("**/jobs", (route) => route.fulfill({ json: { items: [failed], next_cursor: null } }));
  await page.reload();
  await page.getByText("Background jobs").click();
  await expect(jobs).toHaveText([/^newer_job.*2026.*The disk is full\.Not running$/]);
  await expect(page.getByText(/Last failure: .*2026/)).toBeVisible();
  await expectAccessible(page);
});
