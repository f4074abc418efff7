// The files in deploy/, in the real programs. Only the addresses change, and TLS is left out.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { test as base, use } from "../mcp/clients";
import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { expect, Visitor } from "../support/visitor";

const example = (name: string) => readFile(join(import.meta.dirname, "../../../deploy", name), "utf8");

const proxies = {
  async nginx(folder: string, address: string, upstream: string, edit: (file: string) => string) {
    const site = edit(await example("nginx.conf"))
      .replace("listen 443 ssl;", `listen ${address};`)
      .replaceAll(/^ *(ssl_|listen \[::\]).*$/gm, "")
      .replace("127.0.0.1:8080", upstream);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
    const main = `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${scratch.join(" ")}\n${site} }`;
    await writeFile(join(folder, "nginx.conf"), main);
    return ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  },
  async caddy(folder: string, address: string, upstream: string, edit: (file: string) => string) {
    const site = edit(await example("Caddyfile"))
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

const test = base.extend({
  /** Starts a server behind a proxy. `visit` begins a conversation through it. */
  behind: async ({ startServer, host, browser }, use, info) => {
    let proxy: ChildProcess | undefined;
    let log = "";
    const visitors: Visitor[] = [];
    await use(async (program: keyof typeof proxies, edit = (file: string) => file) => {
      const address = await freeAddress();
      const url = `http://${address}`;
      const server = await startServer({ PAGEHAND_PUBLIC_URL: url, PAGEHAND_TRUSTED_PROXY: "127.0.0.1" });
      const [admin, site] = [await server.addMember(), await server.addSite()];
      const folder = info.outputPath();
      proxy = spawn(program, await proxies[program](folder, address, new URL(server.url).host, edit), {
        env: { PATH: `${process.env.PATH}:/usr/sbin`, HOME: folder },
      });
      proxy.stderr.on("data", (chunk) => {
        log += chunk;
      });
      await once(proxy, "spawn");
      await expect(async () => expect((await fetch(`${url}/readyz`)).status).toBe(200)).toPass();
      // The policy that docs/deployment.md gives, on top of one that forbids all else.
      const policy = `default-src 'none'; script-src ${url}; connect-src ${url} ws://${address}`;
      const script = snippet(url, site.key).replace(/^<script>.*?<\/script>/s, "");
      const home = host.serve("/", htmlPage(script), { "content-security-policy": policy });
      async function visit() {
        const visitor = new Visitor(await browser.newPage(), new Api(url, admin.token), site.key, home);
        visitors.push(visitor);
        await visitor.goto();
        await visitor.declareCounters();
        return { visitor, conversation: await visitor.converse() };
      }
      return { url, admin, visit };
    });
    proxy?.kill("SIGKILL");
    await Promise.all(visitors.map(({ page }) => page.close()));
    if (info.status !== "passed") console.error(log);
  },
});

for (const program of Object.keys(proxies)) {
  test(`chat, calls, files and MCP's streams pass through ${program}`, async ({ behind, connect }) => {
    const { url, admin, visit } = await behind(program);
    const { visitor, conversation } = await visit();
    const client = await connect((await conversation.post("/tokens", {})).token, url);
    const changed = new Promise((resolve) =>
      client.setNotificationHandler("notifications/tools/list_changed", resolve),
    );
    await client.listen({ toolsListChanged: true });
    await changed;
    expect((await use(client, "count")).result).toBe(1);
    await expect(visitor.cards).toHaveCount(1);

    const upload = await fetch(`${url}/api/v1/attachments?name=log.txt`, {
      method: "POST",
      headers: { authorization: `Bearer ${admin.token}` },
      body: "line\n".repeat(1_000_000),
    });
    expect(upload.status).toBe(200);
  });
}

test("an idle chat keeps its socket past nginx's read timeout", async ({ behind }) => {
  test.slow();
  // Half of nginx's default, and still longer than the server's heartbeat.
  const { visit } = await behind("nginx", (file) => {
    expect(file).toContain("proxy_read_timeout 12m");
    return file.replace("proxy_read_timeout 12m", "proxy_read_timeout 30s");
  });
  const idle = await visit();
  // A later request that stays silent shows when the timeout has passed.
  const other = await visit();
  await expect(other.conversation.call("slow", {}, { timeout_s: 120 })).rejects.toThrow("504");
  expect((await idle.conversation.call("count")).result).toBe(1);
  expect(idle.visitor.sockets.map((socket) => socket.isClosed())).toEqual([false]);
});
