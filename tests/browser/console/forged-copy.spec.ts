// A visitor can send any copy. Every address in these is that of a server which the test starts, on loopback.

import { added, BODY, change, listen, node, snapshot, svg, text } from "../support/forgery";
import { button, composer, expect } from "./fixtures";
import { choose, copyOf, playerOf, seeTheirPage, test as watching } from "./live-copy";
import { theirPage } from "./miniature";

// Here the copy is meant to breach its policy.
const test = watching.extend({ page: async ({ context }, use) => use(await context.newPage()), listen });

/** Gives the page `forge(text)`, which sends a batch on the recorder's socket in the place of its own. */
const FORGER = `<script>
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (frame) {
    if (JSON.parse(frame).type === "part") {
      if (this.forged) return;
      window.forge = (text) => {
        this.forged = true;
        for (let at = 0; at < text.length; at += 50000) {
          send.call(this, JSON.stringify({ type: "part", text: text.slice(at, at + 50000), last: at + 50000 >= text.length }));
        }
      };
    }
    send.call(this, frame);
  };
</script>`;

const forge = (shop, events: unknown) => shop.evaluate((batch) => window.forge(batch), JSON.stringify(events));

test("a forged copy runs nothing, goes nowhere, and loads only from listed hosts, without cookies", async ({
  page,
  context,
  server,
  site,
  open,
  visit,
  listen,
}) => {
  const [listed, unlisted] = [await listen(), await listen()];
  // Listing the console's own address changes nothing.
  await open(`/sites/${site.key}/privacy`);
  const hosts = page.getByRole("region", { name: "Pictures in a live view" });
  await hosts.getByLabel("Other hosts").fill(`${listed.url}/logo.png\n${server.url}`);
  await button(hosts, "Save").click();
  await expect(hosts).toContainText("Saved.");
  await context.addCookies([{ name: "admin", value: "secret", url: listed.url }]);

  const { shop } = await visit(FORGER);
  await seeTheirPage(page, shop);
  const [answered, address] = [[], page.url()];
  context.on("response", (response) => /forged/.test(response.url()) && answered.push(response.url()));
  await composer(page).focus();

  const script = `top.document.title = "forged"`;
  const loads = (url: string) => [
    node("img", { src: url, srcset: `${url} 2x`, onerror: script, attributionsrc: url }),
    node("img", { src: `${listed.url}/redirect?to=${new URL(url, server.url)}` }),
    node("p", { style: `background: url(${url}); cursor: url(${url}), auto` }, text("Styled")),
    node("style", {
      _cssText: `@import "${url}"; @font-face { font-family: f; src: url(${url}) } p { font-family: f }`,
    }),
    ...["stylesheet", "preconnect", "stylesheet preconnect", "prefetch", "icon"].map((rel) =>
      node("link", { rel, href: url }),
    ),
    ...["script", "IFRAME", "frame", "embed", "video", "audio", "input"].map((tag) =>
      node(tag, { src: url, type: "image" }),
    ),
    node("object", { data: url }),
    node("table", { background: url }),
    node("base", { href: url }),
    node("META", { "http-equiv": "refresh", content: `0; url=${url}` }),
    node("iframe", { srcdoc: `<script>${script}</script><link rel="preconnect" href="${url}">` }),
    svg(
      "svg",
      { onload: script },
      svg("image", { href: url }),
      svg("use", { href: `${url}#a` }),
      svg("script", {}, text(script)),
    ),
  ];
  const [frame, link] = [node("iframe"), node("link")];
  const form = node(
    "form",
    { action: `${unlisted.url}/forged`, target: "_top" },
    ...["parentElement", "firstElementChild"].map((name) => node("input", { name, autofocus: true })),
    node("button", {}, text("Send")),
  );
  await forge(shop, [
    ...snapshot(
      node("a", { href: `${unlisted.url}/forged`, target: "_top", style: "font-size: 200px" }, text("Leave")),
      form,
      frame,
      link,
      node("script", {}, text(script)),
      ...[`${unlisted.url}/forged`, `${server.url}/forged`, "/forged"].flatMap(loads),
    ),
    change({
      attributes: [
        { id: frame.id, attributes: { SRC: `${unlisted.url}/forged`, srcdoc: "forged" } },
        { id: link.id, attributes: { rel: "preconnect", href: unlisted.url } },
      ],
    }),
    change({ source: 2, type: 5, id: form.childNodes[0].id }),
    change({ source: 1, positions: [{ id: form.childNodes[0].id, x: 1, y: 1 }] }),
    change({ source: 10, family: "f", fontSource: `url(${unlisted.url}/forged)` }),
    change({ adds: [added(BODY, node("img", { src: `${listed.url}/logo.png` }))] }),
  ]);
  await expect.poll(() => listed.requests).toContain("/logo.png");
  await expect(composer(page)).toBeFocused();
  await expect(theirPage(page)).toContainText("8192 × 600");
  await expect(await choose(page, copyOf(page).getByText("Leave"))).toContainText("Leave");

  // The frame holds by itself too, against whatever might get past the cleaning.
  const raw = `<img src="${unlisted.url}/forged" onerror='${script}'><form action="${unlisted.url}/forged"></form>`;
  await playerOf(page).evaluate((raw) => {
    const { body } = document.querySelector("iframe").contentDocument;
    body.insertAdjacentHTML("afterbegin", raw);
    body.querySelector("form").submit();
  }, raw);
  await expect
    .poll(() =>
      copyOf(page)
        .locator("img")
        .evaluateAll((all) => all.every((img) => img.complete)),
    )
    .toBe(true);

  await expect(copyOf(page).getByText("Leave")).toBeAttached();
  expect([page.url(), context.pages().length]).toEqual([address, 1]);
  expect(await page.title()).not.toContain("forged");
  expect(answered.filter((url) => !url.startsWith(listed.url))).toEqual([]);
  expect(unlisted.connections).toBe(0);
  expect(new Set(listed.requests)).toEqual(new Set(["/redirect", "/logo.png"]));
});

test("a copy that would take too long to draw is refused, and the console goes on", async ({ page, visit }) => {
  const { shop } = await visit(FORGER);
  await seeTheirPage(page, shop);
  const shapes = Array.from({ length: 9 }, (_, level) =>
    svg("g", { id: `g${level}` }, ...Array.from({ length: 10 }, () => svg("use", { href: `#g${level + 1}` }))),
  );
  const chain = Array.from({ length: 3_000 }, () => node("div"));
  for (const [events, reason] of [
    [snapshot(svg("svg", {}, ...shapes, svg("rect", { id: "g9" }))), "it has too many parts"],
    [
      [...snapshot(), change({ adds: chain.map((div, at) => added(chain[at - 1]?.id ?? BODY, div)) })],
      "nested too deeply",
    ],
    [snapshot(node("style", { _cssText: "a{}".repeat(50_000) })), "a stylesheet has too many rules"],
  ] as const) {
    await forge(shop, events);
    await expect(theirPage(page)).toContainText(reason);
    await expect(page.locator("iframe")).toHaveCount(0);
    await button(page, "See their page").click();
    await expect(copyOf(page).locator("h1")).toBeVisible();
  }
});
