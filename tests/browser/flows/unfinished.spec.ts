import { expect, test } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { Editor } from "./editor";

const start = { id: "start", type: "start", on: "message" };

test("unticking the last function never allows all, and a typed name counts without Add", async ({
  page,
  open,
  api,
  site,
}) => {
  const nodes = [
    start,
    { id: "agent", type: "ai_agent" },
    { id: "tools", type: "widget_tools", allowed_functions: ["get_cart"] },
  ];
  const edges = [
    { from: "start", to: "agent" },
    { from: "tools", port: "extension", to: "agent" },
  ];
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: { version: 1, nodes, edges }, revision: 0 });
  await open(`/sites/${site.key}/flow?node=tools`);
  const editor = new Editor(page);
  const published = async (version: number) => (await api.get(`/sites/${site.key}/flow/versions/${version}`)).nodes[2];

  await editor.panel.getByRole("checkbox", { name: /^get_cart/ }).click();
  await expect(editor.field("Only those chosen here")).toBeChecked();
  await expect(editor.node("tools")).toContainText("No function is chosen");
  await expectAccessible(page);
  await editor.saved();
  const { revision } = await api.get(`/sites/${site.key}/flow`);
  await expect(api.post(`/sites/${site.key}/flow/versions`, { revision })).rejects.toThrow("The flow is invalid");

  await editor.field("Another function's name").fill("get_order");
  await editor.publish(1);
  expect((await published(1)).allowed_functions).toEqual(["get_order"]);

  await editor.field("All that the page opens to the AI").check();
  await editor.publish(2);
  expect(Object.keys(await published(2))).toEqual(["id", "type", "position"]);
});

test("broken JSON is kept across nodes and reloads, and blocks publishing and testing", async ({
  page,
  open,
  api,
  site,
}) => {
  const nodes = [start, { id: "fetch", type: "http_request", method: "POST", url: "https://shop.example.com/" }];
  const flow = { version: 1, nodes, edges: [{ from: "start", to: "fetch" }] };
  await api.request("PUT", `/sites/${site.key}/flow`, { flow, revision: 0 });
  await open(`/sites/${site.key}/flow?node=fetch`);
  const editor = new Editor(page);

  await editor.field("Body").fill('{ "id": ');
  await editor.node("start").click();
  await editor.saved();
  await expect(page.getByRole("button", { name: "1 problem" })).toBeVisible();
  await editor.press("Test run");
  await editor.say("Hi");
  await expect(editor.panel.getByRole("alert")).toContainText("Node fetch: The text in Body is not JSON");
  await page.reload();
  await expect(editor.field("Body")).toHaveValue('{ "id": ');
  await editor.press("Publish");
  await expect(editor.dialog).toContainText(/cannot be published.*The text in Body is not JSON/);
  await editor.press("Open fetch");

  await editor.field("Body").fill('{ "id": 7 }');
  await editor.publish(1);
  const { position: _, ...stored } = (await api.get(`/sites/${site.key}/flow/versions/1`)).nodes[1];
  expect(stored).toEqual({ ...nodes[1], body: { id: 7 } });
});

test("a text that is left empty keeps its default, which is in the visitor's language", async ({
  page,
  open,
  api,
  site,
}) => {
  const flow = {
    version: 1,
    nodes: [start, { id: "person", type: "handoff" }],
    edges: [{ from: "start", to: "person" }],
  };
  await api.request("PUT", `/sites/${site.key}/flow`, { flow, revision: 0 });
  await open(`/sites/${site.key}/flow?node=person`);
  const editor = new Editor(page);
  const text = async () => (await api.get(`/sites/${site.key}/flow`)).flow.nodes[1].text;

  await expect(editor.field("Text")).toHaveValue("");
  await editor.field("Text").fill("One moment.");
  await expect.poll(text).toBe("One moment.");
  await editor.field("Text").fill("");
  await expect.poll(text).toBeUndefined();
  await editor.field("Say nothing").check();
  await expect.poll(text).toBe("");
});
