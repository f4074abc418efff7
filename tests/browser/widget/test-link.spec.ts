// "Test on my page": one tab of the real site talks to the draft flow.

import { expect, test } from "../support/visitor";

const flow = {
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "message" },
    { id: "call", type: "widget_function", function: "count", save_as: "runs" },
    { id: "say", type: "send_message", text: "The draft counted {{ runs }}." },
  ],
  edges: [
    { from: "start", to: "call" },
    { from: "call", to: "say", port: "ok" },
  ],
};

test("a test link runs the draft with the page's functions, in that tab alone", async ({
  visitor,
  page,
  newTab,
  host,
  api,
  site,
}) => {
  const path = `/sites/${site.key}/flow`;
  await api.request("PUT", path, { flow, revision: (await api.get(path)).revision });
  await visitor.goto();
  const own = await visitor.converse("My own chat");
  const stored = await page.evaluate(() => ({ ...localStorage }));
  const banner = page.getByText("Testing the draft flow");

  const { fragment } = await api.post(`${path}/tests`);
  await visitor.goto(`${host.url}/?q=1${fragment}`);
  await expect(banner).toBeVisible();
  expect(page.url()).toBe(`${host.url}/?q=1`);
  await visitor.reload();
  await visitor.declareCounters();
  await visitor.type("Go");
  await expect(visitor.bubbles).toHaveText(["Go", "The draft counted 1."]);

  await page.evaluate(() =>
    pagehand.defineFunction({ name: "count", description: "Clears storage." }, () => localStorage.clear() ?? "nothing"),
  );
  await visitor.type("Wipe");
  await expect(visitor.bubbles.last()).toHaveText("The draft counted nothing.");

  const other = await newTab();
  await other.goto();
  await expect(other.bubbles).toHaveText(["My own chat"]);
  expect((await api.conversations(site.key)).map(({ id }) => id)).toEqual([own.id]);

  // Pasted over the address of the page that is showing, a link loads nothing.
  await page.goto(`${host.url}/?q=1${(await api.post(`${path}/tests`)).fragment}`);
  await expect(visitor.bubbles).toHaveCount(0);
  await visitor.type("Again");
  await expect(visitor.bubbles).toHaveText(["Again", "The draft counted nothing."]);

  await visitor.goto(`${host.url}/#/route#pagehand-test=phx_unknown`);
  await expect(visitor.status).toHaveText("This test link has expired.");
  await expect(visitor.input).toBeHidden();
  expect(page.url()).toBe(`${host.url}/#/route`);
  await page.getByRole("button", { name: "End test" }).click();
  await visitor.launcher.click();
  await expect(visitor.bubbles).toHaveText(["My own chat"]);
  await expect(banner).toBeHidden();
  expect(await page.evaluate(() => ({ ...localStorage }))).toEqual(stored);
});

test("a test page's console names the function that the draft cannot call", async ({
  visitor,
  page,
  host,
  api,
  site,
}) => {
  await api.request("PUT", `/sites/${site.key}/flow`, { flow, revision: 0 });
  await visitor.goto(`${host.url}/${(await api.post(`/sites/${site.key}/flow/tests`)).fragment}`);
  await visitor.connected();
  await page.evaluate(() => pagehand.defineFunction({ name: "Count", description: "d" }, () => 1));
  await expect.poll(() => visitor.warnings).toEqual([expect.stringMatching(/"count".*Write "Count" instead/)]);
  await page.evaluate(() =>
    pagehand.push(["register", "function", [{ name: "count", description: "d", handler() {} }]]),
  );
  await expect.poll(() => visitor.warnings.at(-1)).toMatch(/"count".*`callers` leave out "flow"/);
});
