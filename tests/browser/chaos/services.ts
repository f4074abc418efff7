// PostgreSQL and NATS on free loopback ports.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
const PATH = [process.env.PATH, "/usr/sbin", ...versions.map((version) => join(DEBIAN, version, "bin"))].join(":");
// PostgreSQL refuses to run as root.
const user = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return String(port);
}

export async function startServices() {
  const folder = mkdtempSync(join(tmpdir(), "pagehand-postgres-"));
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { env: { PATH, LC_ALL: "C" }, cwd: folder, ...user };

  async function start(program: string, args: string[], readyLine: string) {
    const child = spawn(program, args, options);
    let said = "";
    await new Promise((resolve, reject) => {
      child.stderr.on("data", (chunk) => {
        said += chunk;
        if (said.includes(readyLine)) resolve(undefined);
      });
      child.on("error", reject).on("close", () => reject(new Error(`${program} did not start:\n${said}`)));
    });
    return child;
  }

  execFileSync("initdb", ["--no-sync", "--auth=trust", "--username=pagehand", "--encoding=UTF8", "data"], options);
  const [postgres, nats] = [await freePort(), await freePort()];
  const children = [
    await start("postgres", ["-D", "data", "-h", "127.0.0.1", "-p", postgres, "-k", ""], "ready to accept connections"),
    await start("nats-server", ["--addr", "127.0.0.1", "--port", nats], "Server is ready"),
  ];
  return {
    database: `postgres://pagehand@127.0.0.1:${postgres}/postgres`,
    nats: `nats://127.0.0.1:${nats}`,
    async stop() {
      await Promise.all(children.map((child) => child.kill("SIGINT") && once(child, "exit")));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
