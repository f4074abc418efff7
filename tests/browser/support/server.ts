// Runs the real binary on a temporary SQLite database, unless it is given another.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

const binary = resolve(process.env.PAGEHAND_BIN ?? join(import.meta.dirname, "../../../target/debug/pagehand"));

export type Account = { email: string; name: string; password: string; token: string };
export type Site = { key: string; identity_secret: string };

class Program {
  /** Everything that the process has written since its last start. */
  stdout = "";
  stderr = "";
  private readonly folder = mkdtempSync(join(tmpdir(), "pagehand-test-"));
  readonly database: string;
  private child?: ChildProcess;

  constructor(
    private readonly env: Record<string, string> = {},
    database?: string,
  ) {
    this.database = database ?? `sqlite:${join(this.folder, "pagehand.db")}`;
  }

  /** Starts the process, and waits until its output matches `ready`. */
  protected launch(args: string[], ready: RegExp) {
    const child = spawn(binary, [...args, "--database", this.database], {
      cwd: this.folder,
      env: { ...process.env, PAGEHAND_TELEGRAM_URL: "http://127.0.0.1:0", ...this.env },
    });
    this.child = child;
    this.stdout = this.stderr = "";
    child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    return new Promise<RegExpMatchArray>((resolve, reject) => {
      child.stdout.on("data", (chunk) => {
        this.stdout += chunk;
        const match = this.stdout.match(ready);
        if (match) resolve(match);
      });
      child.on("error", (error) => reject(new Error(`Cannot run ${binary}. Run \`cargo build\`.`, { cause: error })));
      child.on("close", (code) => reject(new Error(`pagehand exited with ${code}:\n${this.stderr}`)));
    });
  }

  /** Runs an admin command on this database, and returns what it printed. */
  async cli(args: string[], stdin = "") {
    const running = promisify(execFile)(binary, [...args, "--database", this.database], { cwd: this.folder });
    if (stdin) running.child.stdin?.end(stdin);
    return (await running).stdout;
  }

  /** For what only time would bring about. Node 20 has no SQLite of its own. */
  async sql(statements: string) {
    const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    await promisify(execFile)("python3", ["-c", script, this.database.replace("sqlite:", ""), statements]);
  }

  async addMember({ email = "admin@example.com", name = "Demo Admin", role = "admin" } = {}): Promise<Account> {
    const password = "correct horse battery";
    await this.cli(["member", "add", email, "--role", role, "--name", name, "--password-stdin"], password);
    const { token } = JSON.parse(await this.cli(["token", "add", email, "--json"]));
    return { email, name, password, token };
  }

  async addSite({ name = "Test shop", origin = "http://127.0.0.1:*" } = {}): Promise<Site> {
    return JSON.parse(await this.cli(["site", "add", name, "--origin", origin, "--json"]));
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const child = this.child;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, "exit");
  }

  kill() {
    return this.stop("SIGKILL");
  }

  async dispose() {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** `pagehand serve`. After the first start it keeps its port. */
export class Server extends Program {
  url = "";

  async start() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    [, this.url] = await this.launch(["serve", "--listen", address], /Pagehand is listening on (\S+)\n/);
    return this;
  }

  async restart() {
    await this.stop();
    await this.start();
  }
}

/** `pagehand demo`. */
export class Demo extends Program {
  storefront = "";
  flags = ["--no-sample-history"];
  /** A link that signs in to the console. */
  console = "";
  url = "";

  async start() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const links = /Storefront: +(\S+)\n.*Console: +(\S+)\n/s;
    [, this.storefront, this.console] = await this.launch(["demo", "--listen", address, ...this.flags], links);
    this.url = new URL(this.console).origin;
    return this;
  }
}
