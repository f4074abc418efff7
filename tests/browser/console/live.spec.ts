import type { Page, WebSocketRoute } from "@playwright/test";
import { expect, sidebar, test, thread } from "./fixtures";

/** Stands between the console and the real server, to see, withhold or add frames. */
async function tapSocket(page: Page) {
  const tap = { sockets: [] as WebSocketRoute[], frames: [] as { type: string }[], silent: false };
  await page.routeWebSocket("**/api/v1/live", (socket) => {
    tap.sockets.push(socket);
    socket.connectToServer().onMessage((frame) => {
      if (tap.silent && socket === tap.sockets[0]) return;
      socket.send(frame);
      tap.frames.push(JSON.parse(String(frame)));
    });
  });
  await page.reload();
  await expect(page.getByTitle("Connection to the server")).toHaveText("Live");
  await expect(thread(page)).toContainText("Hello");
  return tap;
}

test("the console says when the server is gone, and catches up when it is back", async ({ page, server, chat }) => {
  await chat.visitor.declare({ name: "still_here" });
  await server.stop();
  try {
    await expect(page.getByText(/Reconnecting…/)).toBeVisible();
    await expect(thread(page)).toContainText("Hello");
    await chat.visitor.composer.fill("Written during the outage");
    await chat.visitor.composer.press("Enter");
  } finally {
    await server.start();
  }
  await expect(thread(page).getByText("Written during the outage")).toHaveCount(1, { timeout: 40_000 });
  await expect(sidebar(page)).toContainText("still_here");
  await expect(page.getByText(/Reconnecting…/)).toHaveCount(0);
});

test("a socket that stays silent for 45 seconds is replaced, and what it lost appears once and in order", async ({
  page,
  chat: { visitor, conversation },
}) => {
  await page.clock.install();
  const tap = await tapSocket(page);
  tap.silent = true;
  const lost = [];
  for (const round of [1, 2, 3]) {
    lost.push(`Lost question ${round}`);
    await visitor.say(lost.at(-1));
    await expect.poll(() => conversation.messages()).toContain(lost.at(-1));
    lost.push(`Lost answer ${round}`);
    await conversation.say(lost.at(-1));
  }

  await page.clock.fastForward(45_000);
  await expect.poll(() => tap.sockets.length).toBeGreaterThan(1);
  await expect(thread(page).getByText(/^Lost /)).toHaveText(lost);
});

test("changes that arrive during a read are not lost, and share the next read", async ({
  page,
  chat: { conversation },
}) => {
  const tap = await tapSocket(page);
  let reads = 0;
  let release: (() => void) | undefined;
  await page.route("**/entries?*", async (route) => {
    const response = await route.fetch();
    if (++reads === 1) {
      await new Promise<void>((resolve) => {
        release = resolve;
      });
    }
    await route.fulfill({ response });
  });

  await conversation.say("Starts a read");
  await expect.poll(() => release).toBeDefined();
  for (let count = 1; count <= 5; count++) {
    const seen = tap.frames.length;
    await conversation.say(`During ${count}`);
    await expect.poll(() => tap.frames.slice(seen).map(({ type }) => type)).toContain("changed");
  }
  expect(reads).toBe(1);
  release();
  await expect(thread(page).getByText(/^During/)).toHaveCount(5);
  expect(reads).toBeLessThanOrEqual(3);
  await page.unrouteAll({ behavior: "wait" });
});
