// Every screen follows what happens elsewhere, and none asks while nothing does.

import type { Page, WebSocketRoute } from "@playwright/test";
import { Api } from "../support/api";
import { button, expect, live, signIn, test } from "./fixtures";

const QUESTION = {
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "message" },
    { id: "ask", type: "ask", text: "Which order?" },
  ],
  edges: [{ from: "start", to: "ask" }],
};

function requestsOf(page: Page) {
  const paths: string[] = [];
  page.on("request", (request) => {
    const { pathname, search } = new URL(request.url());
    if (pathname.startsWith("/api/")) paths.push(pathname.replace("/api/v1", "") + search);
  });
  return paths;
}

/** Moves the console's clock on, with the pings that the server would send meanwhile. */
async function controlTime(page: Page) {
  let socket: WebSocketRoute;
  await page.clock.install();
  await page.routeWebSocket("**/api/v1/live", (route) => {
    socket = route;
    route.connectToServer();
  });
  return async (seconds: number) => {
    for (let left = seconds; left > 0; left -= 20) {
      socket.send(JSON.stringify({ type: "ping" }));
      await page.clock.fastForward(Math.min(left, 20) * 1000);
    }
    // Whatever the timers asked for is ahead of this.
    await page.evaluate(() => fetch("/healthz").then(() => {}));
  };
}

function goTo(page: Page, path: string) {
  return page.evaluate((path) => history.pushState(null, "", path), path);
}

test("an idle console makes no requests, on any screen", async ({ page, startServer }) => {
  test.slow();
  const server = await startServer();
  const admin = await server.addMember();
  const api = new Api(server.url, admin.token);
  const { key } = await api.post("/sites", { name: "Shop", origins: ["https://shop.example"] });
  await api.publish(key, QUESTION);
  const run = await api.post(`/sites/${key}/runs`, { text: "Hello" });
  const webhook = await api.post(`/sites/${key}/webhooks`, { url: server.url, events: ["call.ended"] });
  const [requests, pass] = [requestsOf(page), await controlTime(page)];
  await page.goto(server.url);
  await signIn(page, admin);
  await live(page);

  // Every link in a navigation is followed too, so that a new screen is covered.
  const screens = new Set([
    `/inbox/${run.conversation}`,
    `/runs/${run.run}`,
    `/sites/${key}/webhooks?id=${webhook.id}`,
  ]);
  for (const path of screens) {
    await goTo(page, path);
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expect(page.getByText(/There is no page here|This is not here|This could not be/)).toHaveCount(0);
    // A poll would fail every round, and what is left of loading the screen only the first.
    await expect(async () => {
      requests.length = 0;
      await pass(80);
      expect(requests, path).toEqual([]);
    }).toPass({ timeout: 10_000, intervals: [0] });
    const links = await page.locator("nav a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    for (const link of links) screens.add(link);
  }
  expect(screens.size).toBeGreaterThan(20);
});

test("screens show what the API and commands change, also across a restart", async ({
  page,
  open,
  api,
  site,
  server,
}) => {
  const path = `/sites/${site.key}`;
  await open(`${path}/replies`);
  await api.post(`${path}/canned-replies`, { name: "Thanks", text: "Thank you" });
  await expect(page.getByText("Thank you")).toBeVisible();

  await goTo(page, "/settings/members");
  await expect(page.getByText("admin@example.com")).toBeVisible();
  await server.addMember({ email: `${site.key}@example.com`, name: "Added By Command", role: "member" });
  await expect(page.getByText("Added By Command")).toBeVisible();
  await server.stop();
  await server.cli(["member", "remove", `${site.key}@example.com`]).finally(() => server.start());
  await expect(page.getByText("Added By Command")).toHaveCount(0);

  await api.publish(site.key, QUESTION);
  await goTo(page, `${path}/runs`);
  await expect(page.getByText(/No runs/)).toBeVisible();
  await api.post(`${path}/runs`, { text: "Hello" });
  await expect(page.getByRole("table")).toContainText("Waiting");
});

test("a read that hangs or fails is made again, though nothing more is announced", async ({
  page,
  open,
  api,
  site,
}) => {
  const pass = await controlTime(page);
  await open(`/sites/${site.key}/replies`);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  let network = "hanging";
  const met = new Set<string>();
  await page.route("**/canned-replies?*", (route) => {
    met.add(network);
    if (network === "failing") return route.abort();
    if (network === "working") return route.continue();
  });
  await api.post(`/sites/${site.key}/canned-replies`, { name: "Thanks", text: "Thank you" });
  await expect.poll(() => met.has("hanging")).toBe(true);
  network = "failing";
  for (let round = 0; round < 6; round++) await pass(10);
  expect(met).toContain("failing");
  network = "working";
  await expect(page.getByText("Thank you")).toBeVisible();
});

test("a busy site neither moves the audit log's rows nor has it read without pause", async ({
  page,
  site,
  chat: { conversation },
}) => {
  await conversation.call("first");
  const [requests, pass] = [requestsOf(page), await controlTime(page)];
  await page.goto(new URL(`/audit?site=${site.key}`, page.url()).href);
  await live(page);
  const names = page.getByRole("table", { name: "Calls" }).getByRole("button");
  await expect(names).toHaveText(["first"]);

  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5_000));
  requests.length = 0;
  for (let second = 1; second <= 20; second++) {
    await conversation.call(`call_${second}`);
    await pass(1);
  }
  await page.clock.resume();
  // Some at once, then one in five seconds, and perhaps one more for the command that made this test's site.
  expect(requests.filter((path) => /^\/calls.*limit=50/.test(path)).length).toBeLessThanOrEqual(9);
  await expect(names).toHaveText(["first"]);
  await button(page, "Show newer calls").click();
  await expect(names).toHaveCount(21);
  await expect(button(page, "Show newer calls")).toHaveCount(0);
});
