// A visitor on a page that offers ready-made functions.

import type { Page } from "@playwright/test";
import { htmlPage, snippet } from "../support/host";
import { test as base, Visitor } from "./fixtures";

export const test = base.extend({
  /** Opens a conversation with a visitor of a page that has this body and these functions, and a second page at `/next`. */
  visitWith: async ({ browser, server, site, host, api, open }, use) => {
    let shop: Page | undefined;
    await use(async (body: string, functions: string, options = {}) => {
      shop = await browser.newPage(options);
      const tag = snippet(server.url, site.key).replace("data-site", `data-functions="${functions}" data-site`);
      host.serve("/next", htmlPage(`<p>The next page</p>${tag}`));
      await shop.goto(host.serve("/", htmlPage(body + tag)));
      await new Visitor(shop).say("Help");
      const conversation = await api.join(site.key, "Help");
      await open(`/inbox/${conversation.id}`);
      return { shop, conversation };
    });
    await shop?.close();
  },
});
