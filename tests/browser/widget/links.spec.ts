// A link into the chat is a fragment, which a page's hash router takes for a route.

import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

/** What routers do with a route that they do not have, and the event that they go by. */
const ROUTERS = {
  "goes home": ['location.replace("#/")', "hashchange"],
  "goes home unseen": ['history.replaceState(null, "", "#/")', "popstate"],
  "adds a slash": ['history.replaceState(null, "", "#/" + path)', "popstate"],
  "says not found": ["", "hashchange"],
};

for (const [name, [otherwise, event]] of Object.entries(ROUTERS)) {
  test(`a link opens the chat, and leaves the page on its route, where the router ${name}`, async ({
    visitor,
    page,
    host,
    embed,
  }) => {
    const router = `<a href="#/orders">Orders</a> <a href="#pagehand-open">Chat</a><script>
      const routes = { "": "Home", orders: "Orders" };
      const current = () => location.hash.replace(/^#\\/?/, "");
      function show() {
        const path = current();
        if (!routes[path]) { ${otherwise} }
        document.querySelector("h1").textContent = routes[current()] ?? "Not found";
      }
      addEventListener("${event}", show);
      show();
    </script>`;
    const url = host.serve("/app", htmlPage(router + embed));
    await visitor.goto(`${url}#pagehand-open`);
    await expect(visitor.panel).toBeVisible();
    await expect(page.locator("h1")).toHaveText("Home");
    expect(page.url()).not.toContain("pagehand");

    await visitor.push("do", "chat:close");
    await visitor.reload();
    await expect(visitor.panel).toBeHidden();
    await page.getByRole("link", { name: "Orders" }).click();
    await page.getByRole("link", { name: "Chat" }).click();
    await expect(visitor.panel).toBeVisible();
    await expect(page).toHaveURL(`${url}#/orders`);
    await expect(page.locator("h1")).toHaveText("Orders");
  });
}
