// The files in deploy/, in the real programs. Only the addresses change, and TLS is left out.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { test, use } from "../mcp/clients";
import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { expect, Visitor } from "../support/visitor";

const example = (name: string) => readFile(join(import.meta.dirname, "../../../deploy", name), "utf8");

const proxies = {
  async nginx(folder: string, address: string, upstream: string) {
    const site = (await example("nginx.conf"))
      .replace("listen 443 ssl;", `listen ${address};`)
      .replaceAll(/^ *(ssl_|listen \[::\]).*$/gm, "")
      .replace("127.0.0.1:8080", upstream);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
    const main = `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${scratch.join(" ")}\n${site} }`;
    await writeFile(join(folder, "nginx.conf"), main);
    return ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  },
  async caddy(folder: string, address: string, upstream: string) {
    const site = (await example("Caddyfile"))
      .replace("chat.example.com {", `http://${address} {\nbind 127.0.0.1`)
      .replace("127.0.0.1:8080", upstream);
    await writeFile(join(folder, "Caddyfile"), `{\nadmin off\nauto_https off\nlog {\nlevel error\n}\n}\n${site}`);
    return ["run", "--config", join(folder, "Caddyfile")];
  },
};

/** The server must know its public address before the proxy can be told the server's. */
async function freeAddress() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return `127.0.0.1:${port}`;
}

for (const [program, configure] of Object.entries(proxies)) {
  test(`chat, calls and MCP's streams pass through ${program}`, async ({ startServer, connect, host, page }, info) => {
    const address = await freeAddress();
    const url = `http://${address}`;
    const server = await startServer({ PAGEHAND_PUBLIC_URL: url, PAGEHAND_TRUSTED_PROXY: "127.0.0.1" });
    const [admin, site] = [await server.addMember(), await server.addSite()];
    const folder = info.outputPath();
    const proxy = spawn(program, await configure(folder, address, new URL(server.url).host), {
      env: { PATH: `${process.env.PATH}:/usr/sbin`, HOME: folder },
      stdio: ["ignore", "ignore", "inherit"],
    });
    try {
      await expect(async () => expect((await fetch(`${url}/readyz`)).status).toBe(200)).toPass();
      // The policy that docs/deployment.md gives, on top of one that forbids all else.
      const policy = `default-src 'none'; script-src ${url}; connect-src ${url} ws://${address}`;
      const script = snippet(url, site.key).replace(/^<script>.*?<\/script>/s, "");
      const home = host.serve("/", htmlPage(script), { "content-security-policy": policy });
      const visitor = new Visitor(page, new Api(url, admin.token), site.key, home);
      await visitor.goto();
      await visitor.declareCounters();
      const conversation = await visitor.converse();

      const client = await connect((await conversation.post("/tokens", {})).token, url);
      const changed = new Promise((resolve) =>
        client.setNotificationHandler("notifications/tools/list_changed", resolve),
      );
      await client.listen({ toolsListChanged: true });
      await changed;
      expect((await use(client, "count")).result).toBe(1);
      await expect(visitor.cards).toHaveCount(1);
    } finally {
      proxy.kill("SIGKILL");
    }
  });
}
