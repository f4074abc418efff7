// On a phone the open chat fills the screen, and must not stand between the visitor and the page.

import { htmlPage } from "../support/host";
import { test as base, expect } from "./fixtures";

const test = base.extend({ viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true });

const back = (page) => page.evaluate(() => history.back());

test("the chat moves aside for what a function shows, and Back keeps it in view", async ({
  visitor,
  page,
  host,
  embed,
}) => {
  const far = '<p style="height: 200vh"></p><h2>Returns</h2><p style="height: 200vh"></p><input aria-label="Street">';
  const script = embed.replace("data-site", 'data-functions="scroll_to fill_field" data-site');
  await page.emulateMedia({ reducedMotion: "reduce" });
  await visitor.goto(host.serve("/long", htmlPage(far + script)));
  const conversation = await visitor.converse();
  await conversation.call("fill_field", { field: "Street", value: "Main St" });
  await expect(visitor.panel).toBeHidden();
  await expect(page.getByLabel("Street")).toBeInViewport();

  await visitor.launcher.tap();
  expect((await conversation.call("scroll_to", { text: "Nowhere" })).status).toBe("error");
  await expect(visitor.panel).toBeVisible();
  await conversation.call("scroll_to", { text: "Returns" });
  await expect(visitor.panel).toBeHidden();
  await conversation.say("There");
  await page.locator("pagehand-widget .excerpt").tap();
  await back(page);
  await expect(visitor.panel).toBeHidden();
  await expect.poll(() => page.evaluate(() => history.scrollRestoration)).toBe("auto");
  await expect(page.getByRole("heading", { name: "Returns" })).toBeInViewport();
});

test("after a reload the chat has the focus, Back closes it, and the next Back leaves", async ({
  visitor,
  page,
  host,
  embed,
}) => {
  await visitor.goto();
  const second = host.serve("/second", htmlPage(`<input autofocus aria-label="Search">${embed}`));
  await visitor.goto(second);
  await visitor.converse();
  await visitor.reload();
  await expect(visitor.panel).toBeFocused();
  await page.getByLabel("Search").focus();
  await expect(visitor.panel).toBeFocused();

  await back(page);
  await expect(visitor.panel).toBeHidden();
  await expect(page.getByLabel("Search")).toBeFocused();
  expect(page.url()).toBe(second);
  await back(page);
  await expect(page).toHaveURL(host.url);
});

test("Back closes the chat on the route that it is over, and a closed chat costs no Back", async ({
  visitor,
  page,
  shop,
  embed,
}) => {
  const cart = page.getByRole("heading", { name: "Cart" });
  await visitor.goto();
  const home = page.url();
  await visitor.goto(await shop("hash-router.tsx", embed));
  await page.evaluate(() => {
    history.replaceState({ step: 1 }, "");
    pagehand.defineFunction({ name: "cart", description: "d" }, () => location.assign("#/cart"));
  });
  const conversation = await visitor.converse();
  expect(await page.evaluate(() => history.state.step)).toBe(1);
  await conversation.call("cart");
  await expect(visitor.cards).toContainText("Done");
  await back(page);
  await expect(visitor.panel).toBeHidden();
  await expect(cart).toBeVisible();

  for (const _ of [1, 2]) {
    await visitor.launcher.tap();
    await visitor.panel.getByRole("button", { name: "Close chat" }).tap();
  }
  await back(page);
  await expect(page.getByLabel("Street")).toBeVisible();
  await back(page);
  await expect(page).toHaveURL(home);
});

test("the page's own entries at the chat's address are still the page's", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.launcher.tap();
  await visitor.panel.getByRole("button", { name: "Close chat" }).tap();
  await page.evaluate(() => {
    for (const step of [1, 2, 3]) history.pushState({ step }, "");
    addEventListener("popstate", ({ state }) => Object.assign(window, { step: state.step }));
  });
  for (const step of [2, 1]) {
    await back(page);
    await expect.poll(() => page.evaluate("window.step")).toBe(step);
  }
});

for (const source of ["dialog.ts", "radix.tsx"]) {
  test(`the chat moves aside when a function opens the modal of ${source}`, async ({ visitor, page, shop, embed }) => {
    await visitor.goto(await shop(source, embed));
    await page.evaluate(() =>
      pagehand.defineFunction({ name: "edit", description: "d" }, () => document.querySelector("main button").click()),
    );
    const conversation = await visitor.converse();
    await conversation.call("edit");
    await expect(visitor.panel).toBeHidden();
    await expect(page.getByLabel("Street")).toBeFocused();

    await visitor.launcher.tap();
    await visitor.type("Thanks");
    await expect(visitor.bubbles.last()).toHaveText("Thanks");
    await back(page);
    await expect(visitor.panel).toBeHidden();
    await page.getByRole("button", { name: "Done" }).tap();
    await expect(page.getByLabel("Street")).toBeHidden();
  });
}

const WAYS_TO_LEAVE = {
  "a script": { navigationApi: true, name: "assign" },
  "a link": { navigationApi: false, name: "follow" },
  "a form": { navigationApi: false, name: "submit" },
  go_to: { navigationApi: false, name: "go_to" },
};

for (const [way, { navigationApi, name }] of Object.entries(WAYS_TO_LEAVE)) {
  test(`with no beforeunload, as on iOS, a call waits for the page that ${way} is loading`, async ({
    visitor,
    page,
    host,
    embed,
  }) => {
    await page.addInitScript((navigationApi) => {
      addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true);
      // A router, of either kind.
      navigation.addEventListener(
        "navigate",
        (event) => event.destination.url.endsWith("/routed") && event.intercept(),
      );
      document.addEventListener("click", (event) => event.target.pathname === "/routed" && event.preventDefault());
      if (!navigationApi) window.navigation = undefined;
      const add = (tag, properties) =>
        document.body.appendChild(Object.assign(document.createElement(tag), properties));
      const handlers = {
        where: () => location.pathname,
        assign: ({ path }) => location.assign(path),
        follow: ({ path }) => add("a", { href: path }).click(),
        submit: ({ path }) => add("form", { action: path, method: "post" }).requestSubmit(),
      };
      window.$connect = Object.entries(handlers).map(([name, handler]) => [
        "define",
        "function",
        [{ name, description: "d", parameters: { type: "object", properties: { path: {} } }, handler }],
      ]);
    }, navigationApi);
    const html = htmlPage(embed.replace("data-site", 'data-functions="go_to" data-site'));
    await visitor.goto(host.serve("/first", html));
    const conversation = await visitor.converse();
    for (const path of ["#part", "/routed"]) await conversation.call(navigationApi ? "assign" : "follow", { path });
    expect(visitor.sent("leaving")).toEqual([]);

    let load: () => void;
    const loading = new Promise<void>((resolve) => {
      load = resolve;
    });
    await page.route(host.serve("/next", html), (route) => loading.then(() => route.continue()));
    await conversation.call(name, { path: "/next" });
    const where = conversation.call("where");
    load();
    expect((await where).result).toBe("/next");
  });
}
