// The time from a change on the visitor's page until the member's copy has painted it, with both browsers and the server
// on one machine. It borrows the browser tests' fixtures: `cargo build && npx playwright test --config bench/view`.

import { setTimeout as pause } from "node:timers/promises";
import { expect } from "../../tests/browser/console/fixtures";
import { copyOf, playerOf, seeTheirPage, test } from "../../tests/browser/console/live-copy";

const CHANGES = 60;

/** In the player. The frame after next begins once the change has been painted. */
function timeChanges() {
  const clock = document.querySelector("iframe").contentDocument.querySelector("#clock");
  window.delaysMs = [];
  new MutationObserver(() => {
    const changedAt = Number(clock.textContent);
    requestAnimationFrame(() => requestAnimationFrame(() => window.delaysMs.push(Date.now() - changedAt)));
  }).observe(clock, { childList: true });
}

for (const rows of [20, 2_000]) {
  test(`a page with a table of ${rows} rows`, async ({ page, visit }) => {
    const row = "<tr><td>A1001</td><td>12 Dec</td><td><b>Paid</b></td><td><button>Invoice</button></td></tr>";
    const { shop } = await visit(`<p id="clock">0</p><table>${row.repeat(rows)}</table>`);
    await seeTheirPage(page, shop);
    await expect(copyOf(page).locator("#clock")).toHaveText("0");
    await playerOf(page).evaluate(timeChanges);
    for (let change = 1; change <= CHANGES; change++) {
      // Uneven, so as not to fall in step with the recorder's batches.
      await pause(150 + ((change * 37) % 100));
      await shop.evaluate(() => document.querySelector("#clock").replaceChildren(String(Date.now())));
      await playerOf(page).waitForFunction((count) => window.delaysMs.length >= count, change);
    }
    const delays = (await playerOf(page).evaluate(() => window.delaysMs)).sort((a, b) => a - b);
    const at = (rank: number) => delays[Math.floor(((delays.length - 1) * rank) / 100)];
    console.log(`${rows} rows: median ${at(50)} ms, 90th percentile ${at(90)} ms, longest ${at(100)} ms`);
  });
}
