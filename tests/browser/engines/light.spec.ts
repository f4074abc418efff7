import { htmlPage, strictPolicy } from "../support/host";
import { expect, test } from "./fixtures";

// A cold browser is slow to load its first page.
test.slow();

test("with a nonce alone, a press opens the chat after a failed fetch, and so does a link that a router took", async ({
  tab,
  host,
  network,
  api,
  site,
}) => {
  const html = htmlPage(`<script nonce="n0nce">history.replaceState(null, "", "#/")</script>
    <script nonce="n0nce" async src="${network.url}/widget.js" data-site="${site.key}"></script>`);
  const [[name, policy]] = Object.entries(strictPolicy(network.url, "img-src 'self'"));
  const headers = { [name]: policy.replace(/script-src[^;]*/, "script-src 'nonce-n0nce'") };
  await tab.goto(host.serve("/nonce", html, headers));
  network.cut();
  await tab.click(".launcher");
  await tab.expectTexts("[role=status]").toEqual(["The chat is unavailable. Connecting…"]);
  network.restore();
  await tab.type("Hello");
  await api.join(site.key, "Hello");

  await tab.push("do", "chat:close");
  await tab.goto(`${host.serve("/linked", html, headers)}#pagehand-open`);
  await tab.expectTexts(".panel:not([hidden]) .bubble").toEqual(["Hello"]);
  expect(await tab.page.evaluate(() => location.hash)).toBe("#/");
});
