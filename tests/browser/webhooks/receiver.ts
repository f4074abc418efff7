// A site's backend, which takes webhooks on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Api } from "../support/api";
import { test as base } from "../support/fixtures";
import type { Account, Server, Site } from "../support/server";

type Receiver = { url: string; status: number; requests: { body: string; headers: Record<string, string> }[] };

type Fixtures = {
  receiver: Receiver;
  /** A server that may reach the receiver. */
  sender: { server: Server; admin: Account; site: Site; api: Api };
};

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  receiver: async ({}, use) => {
    const receiver: Receiver = { url: "", status: 204, requests: [] };
    const server = createServer(async (request, response) => {
      receiver.requests.push({ body: await text(request), headers: request.headers });
      response.writeHead(receiver.status).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks`;
    await use(receiver);
    server.close();
    server.closeAllConnections();
  },
  sender: async ({ startServer }, use) => {
    const server = await startServer({ PAGEHAND_ALLOW_NETWORK: "127.0.0.1" });
    const admin = await server.addMember();
    await use({ server, admin, site: await server.addSite(), api: new Api(server.url, admin.token) });
  },
});
