// Each engine has its own way to keep a member's cookies from a live copy, or none.

import { listen, node, snapshot, text } from "../support/forgery";
import { test as base, expect } from "./fixtures";

/** In the console's page. */
function hasLoaded() {
  const copy = document.querySelector("iframe").contentDocument.querySelector("iframe")?.contentDocument;
  const isDrawn = copy?.querySelector("p")?.offsetHeight > 0;
  return isDrawn && [...copy.images].every(({ complete }) => complete) && copy.fonts.status === "loaded";
}

const test = base.extend({ listen });

test("a live copy is drawn, and loads only from its hosts and without cookies", async ({
  engine,
  engineName,
  server,
  listen,
}) => {
  const [listed, unlisted] = [await listen(), await listen()];
  const loads = ({ url }) => [
    node("img", { src: `${url}/picture` }),
    node("link", { rel: "stylesheet", href: `${url}/sheet` }),
    node("style", { _cssText: `@font-face { font-family: f${url.slice(-4)}; src: url(${url}/font) }` }),
    node("p", { style: `font-family: f${url.slice(-4)}; background: url(${url}/background)` }, text("Drawn")),
  ];
  const batch = JSON.stringify(snapshot(...loads(unlisted), ...loads(listed)));
  const profile = await engine.newProfile();
  const tab = await profile.newTab();
  await tab.goto(server.url);
  await tab.evaluate(
    ([host, batch]) => {
      // biome-ignore lint/suspicious/noDocumentCookie: a cookie holds for every port of its host
      document.cookie = "admin=secret";
      const frame = Object.assign(document.createElement("iframe"), { src: "/player.html", credentialless: true });
      addEventListener("message", ({ data }) => {
        if (data.type !== "ready") return;
        frame.contentWindow.postMessage({ type: "start", hosts: [host] });
        frame.contentWindow.postMessage({ type: "draw", batches: [batch] });
      });
      document.body.prepend(frame);
    },
    [listed.url, batch],
  );
  // WebKit is to make no request that could be waited for.
  if (engineName === "webkit") await expect.poll(() => tab.evaluate(hasLoaded)).toBe(true);
  const allowed = engineName === "webkit" ? [] : ["/background", "/font", "/picture", "/sheet"];
  await expect.poll(() => [...new Set(listed.requests)].sort()).toEqual(allowed);
  expect(unlisted.connections).toBe(0);
  // Firefox counts each load that was blocked as an error.
  expect((await profile.close()).filter((error) => !/Content-Security-Policy|downloadable font/.test(error))).toEqual(
    [],
  );
});
