// Each worker has one server with one admin. Each test has a site and a host of its own.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { test as base } from "@playwright/test";
import { Api } from "./api";
import { Host } from "./host";
import { type Account, Demo, Server, type Site } from "./server";

export { expect } from "@playwright/test";

type TestFixtures = {
  site: Site;
  /** The API, as the admin. */
  api: Api;
  host: Host;
  demo: Demo;
  /** Starts one more server, with an empty database and these `PAGEHAND_*` variables. */
  startServer: (env?: Record<string, string>) => Promise<Server>;
};

export const test = base.extend<TestFixtures, { server: Server; admin: Account }>({
  server: [
    async ({}, use) => {
      // Every visitor of every test comes from one address.
      const server = await new Server({ PAGEHAND_NEW_VISITORS_PER_MINUTE: "10000" }).start();
      await use(server);
      await server.dispose();
    },
    { scope: "worker" },
  ],
  admin: [async ({ server }, use) => use(await server.addMember()), { scope: "worker" }],
  site: async ({ server }, use) => use(await server.addSite()),
  api: async ({ server, admin }, use) => use(new Api(server.url, admin.token)),
  host: async ({}, use) => {
    const host = await new Host().start();
    await use(host);
    host.stop();
  },
  demo: async ({}, use) => {
    const demo = await new Demo().start();
    await use(demo);
    await demo.dispose();
  },
  startServer: async ({}, use) => {
    const servers: Server[] = [];
    await use((env) => {
      const server = new Server(env);
      servers.push(server);
      return server.start();
    });
    await Promise.all(servers.map((server) => server.dispose()));
  },
});
