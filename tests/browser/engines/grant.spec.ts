import { htmlPage, strictPolicy } from "../support/host";
import { expect, test } from "./fixtures";

// A cold Firefox is slow to load its first page.
test.slow();

test("a grant is given, follows a link, confirms a press in a dialog, and is stopped", async ({
  tab,
  host,
  server,
  site,
}) => {
  const script = `<script async src="${server.url}/widget.js" data-site="${site.key}" data-functions="read_page click"></script>`;
  const serve = (path: string, body: string) =>
    host.serve(path, htmlPage(body + script), strictPolicy(server.url, "img-src 'self'"));
  const allow = () => tab.click(".help-allow[aria-disabled=false]");
  serve("/order", '<dialog><form method="dialog"><button>Cancel order</button></form></dialog>');
  await tab.goto(serve("/orders", '<a href="/order">Order 7</a>'));
  const conversation = await tab.converse("Hello");

  const [followed] = await Promise.all([conversation.call("click", { text: "Order 7" }), allow()]);
  expect(followed.status).toBe("ok");
  await expect.poll(async () => (await conversation.get("/pages")).items[0]?.url).toBe(`${host.url}/order`);
  await tab.find(".help-bar");
  await tab.page.evaluate(() => document.querySelector("dialog").showModal());
  const [pressed] = await Promise.all([conversation.call("click", { text: "Cancel order" }), allow()]);
  expect(pressed.status).toBe("ok");
  expect(await tab.page.evaluate(() => document.querySelector("dialog").open)).toBe(false);

  await tab.click(".help-bar button");
  await expect.poll(async () => (await conversation.get()).grants).toEqual([]);
});
