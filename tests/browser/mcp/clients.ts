// The official TypeScript clients, each on the protocol that it is told to speak.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { test as base, expect } from "../support/visitor";

const info = { name: "pagehand-tests", version: "1.0.0" };

export const flavours = {
  "sdk 1": { version: "2025-11-25", client: () => new SdkClient(info), Transport: SdkTransport },
  "client 2, old protocol": {
    version: "2025-11-25",
    client: () => new Client(info),
    Transport: StreamableHTTPClientTransport,
  },
  "client 2, new protocol": {
    version: "2026-07-28",
    client: () => new Client(info, { versionNegotiation: { mode: "auto" } }),
    Transport: StreamableHTTPClientTransport,
  },
};

type Fixtures = {
  flavour: keyof typeof flavours;
  connect: (token: string, url?: string) => Promise<Client>;
};

export const test = base.extend<Fixtures>({
  flavour: ["client 2, new protocol", { option: true }],
  connect: async ({ server, flavour }, use) => {
    const { version, client: create, Transport } = flavours[flavour];
    const clients = [];
    await use(async (token, url = server.url) => {
      const client = create();
      clients.push(client);
      const transport = new Transport(new URL("/mcp", url), {
        requestInit: { headers: { authorization: `Bearer ${token}` } },
      });
      await client.connect(transport);
      expect(client.getNegotiatedProtocolVersion?.() ?? transport.protocolVersion).toBe(version);
      return client;
    });
    await Promise.all(clients.map((client) => client.close()));
  },
});

/** A tool's answer, with `isError` among its fields. Clients that read only the text must get the same. */
export async function use(client: Client, name: string, args = {}, _meta?: Record<string, string>) {
  const { content, structuredContent, isError } = await client.callTool({ name, arguments: args, _meta });
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  return { ...structuredContent, isError };
}

export async function toolNames(client: Client) {
  return (await client.listTools()).tools.map(({ name }) => name);
}
