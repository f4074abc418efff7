// A page can hold an earlier release's first script when it fetches today's second: see `web/widget/contract.ts`.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { htmlPage } from "../support/host";
import { expect, signUserToken, test } from "../support/visitor";

const FROZEN = join(import.meta.dirname, "../../fixtures/first-scripts");

for (const file of readdirSync(FROZEN).filter((file) => file.endsWith(".js"))) {
  test.describe(`with the first script ${file}`, () => {
    test.beforeEach(({ context }) =>
      context.route("**/widget.js", (route) => route.fulfill({ path: join(FROZEN, file) })),
    );

    test("a page opens the chat, in today's words, and every command and event works", async ({
      visitor,
      page,
      api,
      site,
    }) => {
      const asOfThen = async (route) => {
        const response = await route.fetch();
        const { language, color } = await response.json();
        const json = { color, title: "Then", language: { ...language, strings: { openChat: "Open chat" } } };
        await route.fulfill({ response, json });
      };
      await page.route("**/widget/sites/*", asOfThen, { times: 1 });
      await visitor.goto();
      await page.evaluate(
        (jwt) => {
          window.heard = [];
          for (const name of ["chat:opened", "chat:closed", "message", "call", "unread"]) {
            pagehand.push(["on", name, () => heard.push(name)]);
          }
          pagehand.defineFunction({ name: "refund", description: "d", confirm: "Refund it?" }, () => "refunded");
          pagehand.push(["set", "user:token", [jwt]], ["set", "user:data", [{ plan: "pro" }]]);
          pagehand.push(["set", "launcher", ["left"]], ["do", "event:send", ["seen"]]);
        },
        signUserToken(site.identity_secret, { sub: "a" }),
      );
      await visitor.launcher.click();
      await visitor.type("Hello");
      const conversation = await api.join(site.key, "Hello");
      expect((await conversation.get()).visitor).toMatchObject({ user: { id: "a" }, unverified: { plan: "pro" } });
      expect((await conversation.entries())[0].event.name).toBe("seen");
      expect((await visitor.panel.boundingBox()).x).toBeLessThan(100);

      const refund = conversation.call("refund");
      await visitor.panel.getByRole("button", { name: "Allow" }).click();
      expect((await refund).result).toBe("refunded");
      await visitor.declareCounters();
      await expect.poll(() => conversation.functionNames()).toContain("count");
      await visitor.launcher.click();
      await conversation.say("Hi");
      await expect
        .poll(() => page.evaluate(() => heard))
        .toEqual(["chat:opened", "message", "call", "chat:closed", "message", "unread"]);
      await visitor.push("do", "session:reset");
      await expect.poll(() => visitor.stored()).toEqual({});
    });

    test("what it stored is sent by the next page, and its reset clears what today's chat stores", async ({
      visitor,
      page,
      host,
      embed,
      api,
      site,
    }) => {
      const offline = () => page.route(/chat\.js/, (route) => route.abort());
      await offline();
      await visitor.goto();
      await visitor.push("do", "message:send", ["Hello"]);
      await page.unrouteAll();
      await visitor.goto(host.serve("/next", htmlPage(embed)));
      await api.join(site.key, "Hello");
      await visitor.launcher.click();
      await visitor.input.fill("Half a thou");

      await offline();
      await visitor.reload();
      const [farewell] = await Promise.all([page.waitForResponse("**/farewell"), visitor.push("do", "session:reset")]);
      expect(farewell.status()).toBe(204);
      expect(await visitor.stored()).toEqual({});
    });
  });
}

test("chat.js may be kept only under its own fingerprint, which widget.js asks for", async ({ server }) => {
  const [address] = (await (await fetch(`${server.url}/widget.js`)).text()).match(/chat\.js\?v=[\w-]+/);
  const [own, other] = await Promise.all([address, "chat.js?v=other"].map((path) => fetch(`${server.url}/${path}`)));

  expect(own.headers.get("cache-control")).toContain("immutable");
  expect(other.headers.get("cache-control")).toBe("no-cache");
  expect(await other.text()).toBe(await own.text());
});
