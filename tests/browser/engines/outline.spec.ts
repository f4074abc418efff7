// Reading a page depends on how an engine lays it out and finds what is under a point.

import { join } from "node:path";
import { servePage } from "../page-help/libraries";
import { withoutNumbers } from "../page-help/reading";
import { bundle } from "../support/bundle";
import { htmlPage } from "../support/host";
import { expect, test } from "./fixtures";

test("a page is read as in Chromium", async ({ engine, host }) => {
  const script = await bundle(join(import.meta.dirname, "../page-help/probe.ts"));
  const probe = `<script src="${host.serve("/probe.js", script, { "content-type": "text/javascript; charset=utf-8" })}"></script>`;
  const profile = await engine.newProfile();
  const tab = await profile.newTab();
  const outline = async () => withoutNumbers(await tab.evaluate(() => window.probe.read().outline));

  const hiding = [
    "opacity: 0",
    "font-size: 0",
    "height: 0; overflow: hidden",
    "position: absolute; clip: rect(0 0 0 0)",
  ];
  const body = `${hiding.map((style) => `<p style="${style}">HIDDEN</p>`).join("")}
    <details><summary>Returns</summary>HIDDEN<p>HIDDEN</p></details><table><td>A1001<td><button>Invoice</button></table>
    <input aria-label="Name" oninput="echo.textContent = 'Dear ' + this.value"><p id="echo"></p>
    <iframe title="Plan" srcdoc="Monthly"></iframe>`;
  await tab.goto(host.serve("/account", htmlPage(body + probe)));
  await tab.evaluate(() => document.querySelector("input").focus());
  await tab.type("Ada Lovelace");
  await tab.evaluate(() => document.querySelector("summary").focus());
  expect((await outline()).split("\n")).toEqual([
    'heading "Test shop"',
    '[e] button "Returns" collapsed',
    ...['[e] table ""', 'row: A1001 | [e] button "Invoice"', "end"],
    '[e] textbox "Name" filled',
    '"Dear •••"',
    ...['[e] frame "Plan"', '"Monthly"', "end"],
  ]);

  for (const name of ["radix", "bootstrap", "shadow"] as const) {
    await tab.goto(await servePage(host, name, probe));
    expect(await outline(), name).toContain('[e] switch "Newsletter"');
    await tab.evaluate(() => {
      const { element } = window.probe.actionableItems().find(({ name }) => name === "Edit address");
      element.click();
    });
    await expect
      .poll(outline)
      .toMatch(/^\[e\] dialog "Delivery address"\n.*\[e\] button "Save".*\nswitch "Newsletter"/s);
  }
  expect(await profile.close()).toEqual([]);
});
