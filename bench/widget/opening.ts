// The time from a press of the launcher to a drawn input with the focus, for a visitor who has never opened the chat.
// It borrows the browser tests' server and host page: `cargo build && npx playwright test --config bench/widget`.

import { setTimeout as pause } from "node:timers/promises";
import { test } from "../../tests/browser/support/visitor";

const ROUNDS = 5;
const HOVER_MS = 300;
/** Round trip in ms, and Mbit/s. */
const NETWORKS = [
  [20, 30],
  [60, 9],
  [150, 1.6],
  [400, 0.4],
];

/** In the page. */
function timeOpening() {
  const shadow = document.querySelector("pagehand-widget").shadowRoot;
  window.openingMs = new Promise((resolve) => {
    const look = () => {
      if (shadow.activeElement?.matches("textarea")) setTimeout(() => resolve(performance.now() - window.pressedAt));
      else requestAnimationFrame(look);
    };
    look();
  });
}

test("opening the chat", async ({ browser, newTab }) => {
  async function measure(latency: number, megabits: number, hoverMs: number) {
    const context = await browser.newContext();
    const page = await context.newPage();
    // Before the widget's own listener, which keeps the click from later ones.
    await page.addInitScript(() =>
      addEventListener("click", ({ timeStamp }) => Object.assign(window, { pressedAt: timeStamp }), true),
    );
    const visitor = await newTab(page);
    await visitor.goto();
    const devtools = await context.newCDPSession(page);
    const throughput = (megabits * 1e6) / 8;
    await devtools.send("Network.enable");
    await devtools.send("Network.emulateNetworkConditions", {
      offline: false,
      latency,
      downloadThroughput: throughput,
      uploadThroughput: throughput,
    });
    const { x, y } = await visitor.launcher.boundingBox();
    await page.evaluate(timeOpening);
    await page.mouse.move(x + 28, y + 28);
    await pause(hoverMs);
    await page.mouse.down();
    await page.mouse.up();
    const ms = await page.evaluate(() => window.openingMs);
    await context.close();
    return Math.round(ms);
  }

  console.log(`| Network | Pressed at once, ms | After ${HOVER_MS} ms of hovering |\n|---|---|---|`);
  for (const [latency, megabits] of NETWORKS) {
    const cells = [];
    for (const hoverMs of [0, HOVER_MS]) {
      const times = [];
      for (let round = 0; round < ROUNDS; round++) times.push(await measure(latency, megabits, hoverMs));
      times.sort((a, b) => a - b);
      cells.push(`${times[ROUNDS >> 1]} (${times[0]}–${times.at(-1)})`);
    }
    console.log(`| ${megabits} Mbit/s, ${latency} ms round trip | ${cells.join(" | ")} |`);
  }
});
