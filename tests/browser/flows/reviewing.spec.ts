import { expect, test } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { htmlPage, snippet } from "../support/host";
import { Editor } from "./editor";

const start = { id: "start", type: "start", on: "message" };

async function save(api, site, nodes: object[], edges: object[]) {
  const { revision } = await api.get(`/sites/${site.key}/flow`);
  return api.request("PUT", `/sites/${site.key}/flow`, { flow: { version: 1, nodes, edges }, revision });
}

const publish = (api, site, { revision }) => api.post(`/sites/${site.key}/flow/versions`, { revision });

test("changes show the old value beside the new, all of them, and an old version's nodes open", async ({
  page,
  open,
  api,
  site,
}) => {
  const chain = (days: number) => {
    const steps = Array.from({ length: 10 }, (_, n) => ({
      id: `say${n}`,
      type: "send_message",
      text: `Step ${n}: returns take ${days} days.`,
    }));
    const nodes = [start, ...steps];
    return save(
      api,
      site,
      nodes,
      steps.map(({ id }, n) => ({ from: nodes[n].id, to: id })),
    );
  };
  await publish(api, site, await chain(30));
  await chain(14);
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);

  await editor.press("Publish");
  const changes = editor.dialog.getByRole("list", { name: "Changes" }).getByRole("listitem");
  await expect(changes.first().locator("dd")).toHaveText([
    "Step 0: returns take 30 days.",
    "Step 0: returns take 14 days.",
  ]);
  await expect(changes.first().locator("del, ins")).toHaveText(["30", "14"]);
  await expectAccessible(page);
  await editor.press("Show 2 more");
  await expect(changes.last()).toContainText("Step 9: returns take 14 days.");
  await editor.press("Cancel");

  await editor.press("History");
  await editor.press(/^Version 1/);
  await expect(page.getByText("Looking at version 1")).toBeVisible();
  await editor.node("say0").press("Space");
  await expect(page.getByRole("region", { name: "say0 in version 1" })).toContainText("Step 0: returns take 30 days.");
  await expectAccessible(page);
  await editor.press("Back to the versions");
  await expect(page.getByRole("button", { name: "Restore to the draft" })).toBeVisible();
});

test("the server's warnings and the doctor's are amber on their nodes, and clear when mended", async ({
  page,
  open,
  api,
  site,
  newVisitor,
}) => {
  const visitor = await newVisitor();
  await visitor.declare({ name: "set_seats", parameters: { type: "object", properties: { n: { type: "integer" } } } });
  await visitor.say("Hello");
  const nodes = [
    start,
    { id: "ask", type: "ask", text: "How many?", save_as: "n" },
    { id: "call", type: "widget_function", function: "set_seats", arguments: { n: "{{ n }}" } },
    { id: "check", type: "condition", if: "visitor.user" },
    { id: "done", type: "send_message", text: "Done." },
  ];
  const edges = [
    { from: "start", to: "ask" },
    { from: "ask", to: "call" },
    { from: "call", port: "ok", to: "check" },
    { from: "call", port: "error", to: "done" },
    { from: "check", port: "true", to: "done" },
  ];
  await save(api, site, nodes, edges);
  await open(`/sites/${site.key}/flow?node=ask`);
  const editor = new Editor(page);
  const warning = (id: string) => editor.node(id).locator(".flow-node-issue[data-tone=warning]");

  await expect(warning("call")).toContainText('wants a number for "n", but gets text');
  await expect(warning("check")).toContainText("false");
  await editor.field("The answer must be").selectOption("A number");
  await editor.field("Save as").fill("the number");
  await expect(editor.field("Save as")).toHaveAccessibleDescription(/letters, digits/);
  await editor.field("Save as").fill("n");
  await editor.node("check").press("Enter");
  await editor.field("Next step after false").selectOption("done");
  await editor.saved();
  await expect(page.locator(".flow-node-issue")).toHaveCount(0);
});

test("the list of runs shows a failed call, and keeps its filter", async ({ page, open, api, site }) => {
  const nodes = [
    start,
    { id: "call", type: "widget_function", function: "get_cart" },
    { id: "sorry", type: "send_message", text: "Sorry." },
  ];
  const edges = [
    { from: "start", to: "call" },
    { from: "call", port: "error", to: "sorry" },
  ];
  await publish(api, site, await save(api, site, nodes, edges));
  await api.post(`/sites/${site.key}/runs`, { text: "Hi" });
  await open(`/sites/${site.key}/runs`);

  await page.getByLabel("Status").selectOption("Completed");
  const runs = page.getByRole("table", { name: "Runs" });
  await expect(runs).toContainText(/Completed\s*A call failed/);
  await runs.getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Run of version 1" })).toBeVisible();
  await page.goBack();
  await expect(page.getByLabel("Status")).toHaveValue("completed");
});

const menu = [
  start,
  { id: "menu", type: "ask", text: "What now?", buttons: ["Hours"] },
  { id: "hours", type: "send_message", text: "Nine to five." },
];
const loop = [
  { from: "start", to: "menu" },
  { from: "menu", port: "Hours", to: "hours" },
  { from: "hours", to: "menu" },
];

test("a test takes an edit inside a loop, and outlasts a visit to another page", async ({ page, open, api, site }) => {
  await save(api, site, menu, loop);
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  const thread = page.getByRole("log", { name: "Test conversation" });
  await editor.press("Test run");
  await editor.say("Hi");
  await editor.press("Hours", thread);
  await expect(thread).toContainText("Nine to five.");

  await page.getByRole("link", { name: "Functions" }).click();
  await expect(page.getByRole("heading", { name: "Doctor" })).toBeVisible();
  await page.getByRole("link", { name: "Flow", exact: true }).click();
  await expect(thread).toContainText("Nine to five.");

  await editor.node("hours").press("Enter");
  await editor.field("Text").fill("Ten to six.");
  await editor.press("Test run");
  await editor.press("Hours", thread);
  await expect(thread).toContainText("Ten to six.");
});

test("on a phone, the test's chat stays on the screen", async ({ page, open, api, site }) => {
  await save(api, site, menu, loop);
  await page.setViewportSize({ width: 375, height: 667 });
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  await editor.press("Test");
  await editor.say("Hi");
  await expect(editor.trace).toBeAttached();
  await expect(page.getByRole("log").getByText("What now?")).toBeInViewport({ ratio: 1 });
  await expect(editor.field("Test message")).toBeInViewport({ ratio: 1 });
});

test("a test says so when no start node takes its message or its event", async ({
  page,
  open,
  api,
  site,
  host,
  server,
  context,
}) => {
  const nodes = [
    { ...start, on: "page_event", event: "exported" },
    { id: "say", type: "send_message", text: "Exported." },
  ];
  await save(api, site, nodes, [{ from: "start", to: "say" }]);
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  await editor.press("Test run");
  await editor.say("Hi");
  await expect(page.getByRole("log")).toContainText(/no start node/i);

  await editor.press("Test on my page");
  await editor.field("Page address").fill(host.serve("/shop", htmlPage(snippet(server.url, site.key))));
  const [tab] = await Promise.all([context.waitForEvent("page"), editor.press("Open my page")]);
  await expect(tab.getByText("Connected")).toBeVisible();
  await tab.evaluate(() => $connect.push(["do", "event:send", ["imported", {}]]));
  await expect(page.getByRole("log")).toContainText("No start node takes the event “imported”");
});
