// The size and speed of `read_page`'s outline, beside Playwright's ARIA snapshot. It borrows the browser tests' pages,
// and needs no server: `npx playwright test --config bench/outline`.

import { controlsOf, snapshotOf } from "../../tests/browser/page-help/measure";
import { test } from "../../tests/browser/page-help/reading";
import { play, SCENES } from "../../tests/browser/page-help/scenes";

const ROUNDS = 5;
const SIZES = [5_000, 50_000];

test.use({ viewport: { width: 1000, height: 1000 } });

const row = (...cells: unknown[]) => console.log(`| ${cells.map((cell) => cell.toLocaleString("en")).join(" | ")} |`);

function table(...headings: string[]) {
  row(...headings);
  console.log(`|${"---|".repeat(headings.length)}`);
}

test("size", async ({ reader, page }) => {
  table("Page", "Scenes", "Outline", "Snapshot with refs", "Plain snapshot", "Controls", "Left out");
  for (const [name, popups] of Object.entries(SCENES)) {
    const scenes = [[], ...Object.values(popups)];
    const sums = [0, 0, 0, 0, 0];
    for (const steps of scenes) {
      await reader.open(name);
      await play(page, steps);
      const plain = await page.locator("body").ariaSnapshot();
      const [outline, snapshot] = [await reader.outline(), await snapshotOf(page)];
      const controls = await controlsOf(page, snapshot, outline);
      const counts = [outline, snapshot, plain, controls, controls.filter(({ isLeftOut }) => isLeftOut)];
      for (const [column, { length }] of counts.entries()) sums[column] += length;
    }
    row(name, scenes.length, ...sums);
  }
});

/** 50 elements of an account page. */
const section = (n: number) => `<section><h2>Order ${n}</h2>
  <div><div><p>Placed on <b>12 December</b>, and sent to <a href="/address/${n}">your home</a>.</p></div></div>
  <table><tbody>${[1, 2, 3, 4].map((line) => `<tr><td>Item ${n}-${line}<td><span>12.00</span><td><button>Return</button>`).join("")}</table>
  <ul><li>Packed<li>Shipped<li>Delivered</ul>
  <form><div><label for="note${n}">Note</label><input id="note${n}"></div><label><input type="checkbox"> Gift</label>
    <select aria-label="Reason"><option>Late<option>Broken</select></form>
  <div style="cursor: pointer"><span>More</span></div><div hidden><p>Details</p></div></section>`;

/** In the page. */
async function timeReading() {
  const started = performance.now();
  let part = probe.read();
  const first = performance.now() - started;
  let parts = 1;
  for (; part.next; parts++) {
    // Each part is a call of its own, and keeps nothing from the last.
    await Promise.resolve();
    part = probe.read({ after: part.next });
  }
  return { first, all: performance.now() - started, parts };
}

test("speed", async ({ reader, page }) => {
  const spread = (times: number[]) => {
    const sorted = times.map(Math.round).sort((a, b) => a - b);
    return `${sorted[ROUNDS >> 1]} (${sorted[0]}–${sorted.at(-1)})`;
  };
  table("Elements", "Parts", "First part, ms", "All parts, ms", "All parts again, ms", "Playwright's snapshot, ms");
  for (const size of SIZES) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) {
      await reader.show(Array.from({ length: size / 50 }, (_, n) => section(n)).join(""));
      await play(page, []);
      const [cold, warm] = [await page.evaluate(timeReading), await page.evaluate(timeReading)];
      const started = performance.now();
      await snapshotOf(page);
      rounds.push({ ...cold, again: warm.all, snapshot: performance.now() - started });
    }
    const elements = await page.evaluate(() => document.querySelectorAll("section, section *").length);
    const times = ["first", "all", "again", "snapshot"].map((key) => spread(rounds.map((round) => round[key])));
    row(elements, rounds[0].parts, ...times);
  }
});
