// The console's fixtures and the scripted model, on a server that sends its mail to `smtp`.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { mergeTests } from "@playwright/test";
import { test as consoleTest, expect, type Visitor } from "../console/fixtures";
import { test as flowTest } from "../flows/fixtures";
import type { Api, Conversation } from "../support/api";
import { Server } from "../support/server";
import { Smtp } from "./smtp";

export const SENDER = "chat@shop.example";
export const NEVER = "86400";

export const addressField = (visitor: Visitor) => visitor.page.getByLabel("Get our reply by e-mail");

export async function giveAddress(visitor: Visitor, address: string) {
  await addressField(visitor).fill(address);
  await addressField(visitor).press("Enter");
  await expect(visitor.page.getByText(`Replies that you miss go to ${address}.`)).toBeVisible();
}

/** Gives the site hours that are days away, so that its team is unavailable whoever has the console open. */
export function closeSite(api: Api, site: string) {
  const day = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
  const periods = [{ day: day.toLowerCase(), from: "09:00", to: "17:00" }];
  return api.request("PUT", `/sites/${site}/hours`, { hours: { time_zone: "UTC", periods } });
}

type Fixtures = {
  /** Restarts the server with these `PAGEHAND_*` variables over the usual ones. Every test begins with it. */
  configure: (changes?: Record<string, string | undefined>) => Promise<void>;
  /** A visitor writes out of hours, gives an address and closes the page. */
  leaveAddress: (text: string, address: string) => Promise<{ visitor: Visitor; conversation: Conversation }>;
};

export const test = mergeTests(consoleTest, flowTest).extend<Fixtures, { smtp: Smtp; env: Record<string, string> }>({
  smtp: [
    async ({}, use) => {
      const smtp = await new Smtp().start();
      await use(smtp);
      await smtp.stop();
    },
    { scope: "worker" },
  ],
  env: [({}, use) => use({}), { scope: "worker" }],
  server: [
    async ({ env }, use) => {
      const server = await new Server(env).start();
      await use(server);
      await server.dispose();
    },
    { scope: "worker" },
  ],
  configure: ({ server, env, smtp }, use) =>
    use((changes) => {
      for (const name of Object.keys(env)) delete env[name];
      const usual = {
        PAGEHAND_SMTP_URL: smtp.url,
        PAGEHAND_MAIL_FROM: SENDER,
        PAGEHAND_MAIL_REPLIES_AFTER: "0",
        PAGEHAND_MAIL_UNANSWERED_AFTER: NEVER,
      };
      Object.assign(env, usual, changes);
      return server.restart();
    }),
  leaveAddress: ({ api, site, newVisitor }, use) =>
    use(async (text, address) => {
      await closeSite(api, site.key);
      const visitor = await newVisitor();
      await visitor.say(text);
      await giveAddress(visitor, address);
      await visitor.page.goto("about:blank");
      return { visitor, conversation: await api.join(site.key, text) };
    }),
});
