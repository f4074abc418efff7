// What `npm pack` makes, installed in a copy of site/, which is both a Vite app and a Next.js app.

import { execFile, spawn } from "node:child_process";
import { cp, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { test as base, expect } from "../support/visitor";

const root = join(import.meta.dirname, "../../..");
const program = (name: string) => join(root, "node_modules/.bin", name);
const environment = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };

async function run(cwd: string, command: string, args: string[], env = {}) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env: { ...environment, ...env } })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

const test = base.extend({
  /** It is inside the repository, so it finds React, Zod and the bundlers in the repository's node_modules. */
  app: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const app = join(root, "test-results", `site-${process.pid}`);
      await mkdir(app, { recursive: true });
      await cp(join(import.meta.dirname, "site"), app, { recursive: true });
      const [{ filename }] = JSON.parse(await run(app, "npm", ["pack", "--json", join(root, "packages/pagehand")]));
      await run(app, "npm", ["install", "--offline", "--no-package-lock", `./${filename}`]);
      await use(app);
      await rm(app, { recursive: true });
    },
    { scope: "worker", timeout: 180_000 },
  ],
});

test.describe.configure({ timeout: 480_000 });

test("in a Vite app, schemas check arguments, and hooks follow StrictMode's renders", async ({
  app,
  host,
  server,
  site,
  visitor,
  page,
}) => {
  // StrictMode repeats effects only in React's development build.
  await run(app, program("vite"), ["build"], { NODE_ENV: "development" });
  const [script] = await readdir(join(app, "dist/assets"));
  const file = (path: string) => readFile(join(app, "dist", path), "utf8");
  host.serve(`/assets/${script}`, await file(`assets/${script}`), { "content-type": "text/javascript" });
  const policy = { "content-security-policy": "require-trusted-types-for 'script'" };
  await page.goto(host.serve("/shop", await file("index.html"), policy));
  await page.getByRole("button", { name: "Items: 0" }).waitFor();
  expect(await page.evaluate(() => $connect.filter(([, , [{ name }]]) => name === "add").length)).toBe(2);

  const load = (url: string) =>
    page.evaluate(
      (options) => {
        const trustedTypesPolicy = trustedTypes.createPolicy("chat", { createScriptURL: (url) => url });
        return Promise.all([1, 2].map(() => library.load({ ...options, trustedTypesPolicy })));
      },
      { url, site: site.key },
    );
  await expect(load("chat.example.com")).rejects.toThrow("Pagehand needs a url");
  await page.route("**/widget.js", (route) => route.abort(), { times: 1 });
  expect(await load(server.url)).toEqual([false, false]);
  expect(await load(`${server.url}/`)).toEqual([true, true]);
  await expect(page.locator("script[data-site]")).toHaveCount(1);

  await page.evaluate(() => {
    window.heard = [];
    const listener = ({ name }) => heard.push(name);
    library.on("call", listener);
    library.on("call", listener)();
  });
  const conversation = await visitor.converse();
  const result = async (name: string, args = {}) => (await conversation.call(name, args)).result;

  await test.step("schemas", async () => {
    expect(await conversation.functionNames()).toEqual(["invite", "double", "echo", "add"]);
    expect(visitor.warnings).toContainEqual(expect.stringMatching(/"remind" was not declared.*Date/));
    const invite = (email: string) => conversation.call("invite", { email, tags: "a,b" });
    const email = "ada@example.com";
    expect((await invite(email)).result).toEqual({ email, role: "viewer", tags: ["a", "b"], caller: "api" });
    expect(await page.evaluate(() => heard)).toEqual(["invite"]);
    expect((await invite("ada")).error.code).toBe("invalid_arguments");
    expect((await invite("taken@example.com")).error.message).toContain("email: Already invited");
    expect(await result("double", { n: 4 })).toBe(8);
    expect((await conversation.call("double", { n: 0 })).error.code).toBe("invalid_arguments");
    expect(await result("echo", { text: "Hi" })).toEqual({ text: "Hi" });
    await page.evaluate(() => removeInvite());
    await expect.poll(() => conversation.functionNames()).not.toContain("invite");
  });

  await test.step("hooks", async () => {
    expect([await result("add"), await result("add", { amount: 2 })]).toEqual([1, 3]);
    const declarations = () => visitor.sent("declare").length;
    const before = declarations();
    expect(before).toBeGreaterThan(0);
    await page.getByRole("button", { name: "Items: 3" }).click();
    expect(await result("add")).toBe(5);
    expect(declarations()).toBe(before);

    expect((await conversation.call("check_out")).status).toBe("ok");
    expect(await conversation.functionNames()).toEqual(["double", "echo", "add", "pay"]);
    await result("add", { amount: 5 });
    expect((await conversation.functions()).at(-1).description).toBe("Pays for a large order.");
    await result("add");
    const paying = result("pay", { method: "card" });
    await expect(visitor.panel).toContainText("Pay for 11 by card?");
    await visitor.panel.getByRole("button", { name: "Allow" }).click();
    expect(await paying).toBe(11);
    expect(await conversation.functionNames()).toEqual(["double", "echo", "add", "check_out"]);
  });
});

test("a Next.js app compiles, renders on the server, and loads under a nonce", async ({
  app,
  server,
  site,
  visitor,
  page,
}) => {
  // The build also checks the types of every file, types.ts among them.
  expect(await run(app, program("next"), ["build"])).toContain("TypeScript");
  const next = spawn(program("next"), ["start", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: app,
    env: { ...environment, CHAT_URL: server.url, CHAT_SITE: site.key },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    let output = "";
    next.stdout.on("data", (chunk) => {
      output += chunk;
    });
    await expect.poll(() => output, { timeout: 120_000 }).toContain("Ready");
    const [url] = output.match(/http:\/\/127\.0\.0\.1:\d+/);
    expect(await (await fetch(url)).text()).toMatch(/data-loaded-on-server="false".*Items: /s);

    await visitor.goto(url);
    const conversation = await visitor.converse();
    expect((await conversation.functionNames()).sort()).toEqual(["add", "get_page_info"]);
    expect((await conversation.call("add", { amount: 2 })).result).toBe(2);
    await page.getByRole("link", { name: "Other page" }).click();
    await expect.poll(() => conversation.functionNames()).toEqual(["get_page_info"]);
    await page.goBack();
    await expect.poll(() => conversation.functionNames()).toContain("add");
    expect((await conversation.call("add")).result).toBe(1);
    expect(visitor.sockets).toHaveLength(1);
    expect(visitor.warnings.filter((warning) => warning.startsWith("[Pagehand]"))).toEqual([]);
  } finally {
    next.kill("SIGKILL");
  }
});
