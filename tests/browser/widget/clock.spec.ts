import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";

for (const time of ["2001-01-01", "2099-01-01"]) {
  test(`calls run in a browser that believes it is ${time}`, async ({ visitor, page }) => {
    await page.clock.install({ time });
    await visitor.goto();
    await visitor.declareCounters();
    const conversation = await visitor.converse();
    expect((await conversation.call("count")).status).toBe("ok");
  });
}

const lateness = {
  "the steady clock stood still in sleep": () => {
    const now = Date.now;
    Date.now = () => now() + 40_000;
  },
  "the wall clock was set back": () => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 40_000;
    Date.now = () => 0;
  },
};

for (const [cause, passTime] of Object.entries(lateness)) {
  test(`a handler does not start after its deadline when ${cause}`, async ({ visitor, page }) => {
    const tap = await Tap.on(page);
    tap.hold("call", "settled", "ping");
    await visitor.goto();
    await visitor.declareCounters();
    const conversation = await visitor.converse();
    const call = conversation.call("count", {}, { timeout_s: 20 });
    await expect.poll(() => tap.latest("call")).toBeDefined();
    await page.evaluate(passTime);
    tap.deliver(tap.latest("call"));
    await conversation.say("After the call");
    await expect(visitor.bubbles.last()).toHaveText("After the call");

    expect(await visitor.runs()).toBe(0);
    await visitor.push("do", "session:reset");
    expect((await call).status).toBe("interrupted");
  });
}
