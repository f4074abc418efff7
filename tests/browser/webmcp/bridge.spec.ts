import { readFileSync } from "node:fs";
import { join } from "node:path";
import { htmlPage } from "../support/host";
import { findChromium } from "../support/programs";
import { expect, test } from "../support/visitor";

test.use({ launchOptions: { executablePath: findChromium(), args: ["--enable-features=WebMCP"] } });

const polyfill = readFileSync(
  join(import.meta.dirname, "../../../node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js"),
  "utf8",
);
const hideNative = "delete Document.prototype.modelContext;";

const tools = `
  window.register = (name, execute, rest) => {
    const controller = new AbortController();
    document.modelContext.registerTool({ name, description: "About " + name, execute, ...rest }, { signal: controller.signal });
    return () => controller.abort();
  };
  register("find-order", (input) => ({ found: input }), {
    inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
    annotations: { readOnlyHint: true },
  });`;

for (const [kind, setUp] of Object.entries({ native: "", polyfill: hideNative + polyfill })) {
  test(`${kind} tools become functions, and follow changes`, async ({ visitor, server, site, host, page }) => {
    const scripts = `<script nonce="n0nce">${setUp}</script><script nonce="n0nce">${tools}</script>
      <script nonce="n0nce" async src="${server.url}/widget.js" data-site="${site.key}" data-webmcp></script>`;
    const policy = `script-src 'nonce-n0nce'; require-trusted-types-for 'script'; trusted-types 'none'`;
    await visitor.goto(host.serve("/tools", htmlPage(scripts), { "content-security-policy": policy }));
    expect(await page.evaluate(() => String(document.modelContext.executeTool).includes("[native code]"))).toBe(!setUp);
    const conversation = await visitor.converse();

    expect(await conversation.functions()).toMatchObject([
      { name: "find-order", description: "About find-order", read_only: true, parameters: { required: ["id"] } },
    ]);
    expect((await conversation.call("find-order", { id: "A1" })).result).toEqual({ found: { id: "A1" } });
    expect((await conversation.call("find-order", { id: 1 })).error.code).toBe("invalid_arguments");

    await page.evaluate(() => {
      const reads = { annotations: { readOnlyHint: true } };
      const text = (text) => [{ type: "text", text }];
      register("text", () => "In stock", reads);
      register("nothing", () => {}, reads);
      register("envelope", () => ({ content: text('{"total":3}') }), reads);
      register("refusal", () => ({ content: text("Sold out."), isError: true }), reads);
      register("throws", () => Promise.reject(new Error("No.")), reads);
      register("pay", () => "Paid", { annotations: { consequentialHint: true } });
      register("slow", (_, options) => new Promise(() => Object.assign(window, { signal: options?.signal })));
      const remove = register(
        "next_step",
        () => {
          register("last_step", () => 1);
          setTimeout(remove);
          return "Moved on";
        },
        reads,
      );
    });
    await expect.poll(() => conversation.functionNames()).toHaveLength(9);
    expect((await conversation.call("text")).result).toBe("In stock");
    expect(await conversation.call("nothing")).toMatchObject({ status: "ok", result: null });
    expect((await conversation.call("envelope")).result).toEqual({ total: 3 });
    expect((await conversation.call("refusal")).error).toEqual({ code: "handler_threw", message: "Sold out." });
    expect((await conversation.call("throws")).error.code).toBe("handler_threw");

    expect((await conversation.call("next_step")).result).toBe("Moved on");
    expect(await conversation.functionNames()).toContain("last_step");
    await expect.poll(() => conversation.functionNames()).not.toContain("next_step");
    expect(visitor.warnings.filter((warning) => warning.startsWith("[Pagehand]"))).toEqual([]);

    // The polyfill drops `consequentialHint`, so there any tool that is not read-only may have had it.
    const asking = (await conversation.functions()).filter(({ confirm }) => confirm).map(({ name }) => name);
    expect(asking.sort()).toEqual(kind === "native" ? ["pay"] : ["last_step", "pay", "slow"]);
    const paying = conversation.call("pay");
    await visitor.panel.getByRole("button", { name: "Allow" }).click();
    expect((await paying).result).toBe("Paid");

    // The polyfill passes on no signal.
    if (kind === "native") {
      expect((await conversation.call("slow", {}, { timeout_s: 2 })).status).toBe("timeout");
      await expect.poll(() => page.evaluate(() => signal.aborted)).toBe(true);
    }
  });
}

test("a form is a tool, and nothing is offered without data-webmcp", async ({ visitor, embed, host, page }) => {
  const form = `<form toolname="subscribe" tooldescription="Joins the list." toolautosubmit
    onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('Added ' + this.email.value))">
    <input name="email" required></form>`;
  const requested: string[] = [];
  page.on("request", (request) => requested.push(new URL(request.url()).pathname));
  await visitor.goto(host.serve("/off", htmlPage(form + embed)));
  const conversation = await visitor.converse();
  expect(await conversation.functions()).toEqual([]);
  expect(requested.filter((path) => path.endsWith(".js"))).toEqual(["/widget.js", "/chat.js"]);

  await visitor.goto(host.serve("/on", htmlPage(form + embed.replace("data-site", "data-webmcp data-site"))));
  await expect.poll(() => conversation.functionNames()).toEqual(["subscribe"]);
  expect((await conversation.call("subscribe", { email: "a@example.com" })).result).toBe("Added a@example.com");
});

test("a polyfill that comes after the page has loaded is found", async ({ visitor, embed, host, page }) => {
  const body = `<script>${hideNative}</script>${embed.replace("data-site", "data-webmcp data-site")}`;
  await visitor.goto(host.serve("/late", htmlPage(body)));
  await page.addScriptTag({ content: `${polyfill};${tools}` });
  const conversation = await visitor.converse();
  await expect.poll(() => conversation.functionNames()).toEqual(["find-order"]);
});

test("a form that takes the visitor to another page is ok", async ({ visitor, embed, host, page }) => {
  const form = '<form toolname="search" tooldescription="Searches." toolautosubmit><input name="q"></form>';
  await visitor.goto(host.serve("/shop", htmlPage(form + embed.replace("data-site", "data-webmcp data-site"))));
  const conversation = await visitor.converse();
  // The browser's own answer races with the next page.
  for (let round = 0; round < 10; round++) {
    await visitor.connected();
    await expect.poll(() => conversation.functionNames()).toEqual(["search"]);
    expect(await conversation.call("search", { q: String(round) })).toMatchObject({ status: "ok", result: null });
    await expect(page).toHaveURL(new RegExp(`q=${round}$`));
  }
});
