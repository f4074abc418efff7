import { readFileSync } from "node:fs";
import { expect, signIn, test } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { Editor } from "./editor";

const greeter = (text: string) => ({
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "message", position: { x: 0, y: 0 } },
    { id: "greet", type: "send_message", text, position: { x: 300, y: 0 } },
  ],
  edges: [{ from: "start", to: "greet" }],
});

async function downloaded(editor: Editor, begin: Promise<unknown>) {
  const [download] = await Promise.all([editor.page.waitForEvent("download"), begin]);
  return JSON.parse(readFileSync(await download.path(), "utf8"));
}

test("each template publishes as it is, and an earlier version can be restored", async ({ page, open, api, site }) => {
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  for (const [index, template] of [/^Order lookup/, /^AI with page tools/, /^AI with handoff/].entries()) {
    await editor.choose("Start from a template");
    await editor.press(template, editor.dialog);
    await editor.publish(index + 1);
  }

  await editor.press("History");
  await expect(page.getByRole("list", { name: "Versions" }).getByRole("button")).toHaveText([
    /Version 3 Live.*Demo Admin/,
    /Version 2/,
    /Version 1/,
  ]);
  await editor.press(/^Version 1/);
  await expect(editor.node("get_order")).toBeVisible();
  await expect(editor.panel).toContainText("Removes the node agent");
  await expectAccessible(page);
  await editor.press("Restore to the draft");
  await expect(editor.state).toContainText("Unpublished changes");
  await editor.press("Undo");
  await expect(editor.state).toContainText("Version 3 is live");
  await editor.press("Redo");
  await editor.publish(4);
  const version = (number: number) => api.get(`/sites/${site.key}/flow/versions/${number}`);
  expect(await version(4)).toEqual(await version(1));
});

test("a file is imported whatever saved it, and a bad one leaves the draft alone", async ({
  page,
  open,
  api,
  site,
}) => {
  const undrawable = { nodes: "saved through the API" };
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: undrawable, revision: 0 });
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  await expect(page.getByText("The saved draft cannot be drawn")).toBeVisible();
  expect(await downloaded(editor, editor.press("Export the earlier draft"))).toEqual(undrawable);

  const draft = async () => (await api.get(`/sites/${site.key}/flow`)).flow;
  const windows = (text: string) => `\ufeff${JSON.stringify(greeter(text), null, 2).replaceAll("\n", "\r\n")}\r\n`;
  for (const encoding of ["utf16le", "utf8"] as const) {
    await editor.import("flow.json", Buffer.from(windows(`Grüße\n${encoding}`), encoding));
    await expect.poll(draft).toEqual(greeter(`Grüße\n${encoding}`));
  }

  const { nodes } = greeter("");
  for (const [content, cause] of [
    ["", "It is not JSON"],
    ["[]", "A flow is an object with the lists"],
    [Buffer.from('{"a":"ü"}', "latin1"), "It is not UTF-8 text"],
    [JSON.stringify({ nodes: [...nodes, nodes[0]], edges: [] }), "Two nodes have the id"],
    [JSON.stringify({ nodes, edges: [{ from: "start", to: "gone" }] }), "Edge 1 needs"],
  ] as const) {
    await editor.import("bad.json", Buffer.from(content));
    await expect(editor.dialog.getByRole("alert")).toContainText(`bad.json was not imported. ${cause}`);
    await editor.press("Close");
  }
  expect(await downloaded(editor, editor.choose("Export the draft"))).toEqual(greeter("Grüße\nutf8"));

  const odd = { nodes: [{ id: "__proto__", type: "constructor", text: { a: 1 } }], edges: [] };
  await editor.import("odd.json", Buffer.from(JSON.stringify(odd)));
  await editor.node("__proto__").click();
  await expect(editor.panel).toContainText("is not a type of node");
});

test("two admins never overwrite each other unawares", async ({ page, open, api, site, server, browser }) => {
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: greeter("First"), revision: 0 });
  const text = async () => (await api.get(`/sites/${site.key}/flow`)).flow.nodes[1].text;
  const path = `/sites/${site.key}/flow?node=greet`;
  const [one, other] = [new Editor(page), new Editor(await browser.newPage())];
  // An editor with no unsaved edits takes in the other's at once. This one hears of none.
  await other.page.routeWebSocket("**/api/v1/live", () => {});
  await open(path);
  await other.page.goto(server.url + path);
  await signIn(other.page, await server.addMember({ email: `${site.key}@example.com`, name: "Other Admin" }));
  await expect(other.field("Text")).toHaveValue("First");

  await one.field("Text").fill("One's");
  await one.saved();
  await other.field("Text").fill("Other's");
  await expect(other.page.getByRole("alert")).toContainText(
    /Someone else has changed this draft.*Changes text of greet/,
  );
  await expectAccessible(other.page);
  expect(await text()).toBe("One's");
  await one.press("Publish");
  await other.press("Keep mine");
  await expect.poll(text).toBe("Other's");
  await other.saved();
  await one.press("Publish now");
  await expect(one.dialog.getByRole("alert")).toContainText("Someone else has changed the draft");
  await one.press("Cancel");
  expect((await api.get(`/sites/${site.key}/flow`)).published_version).toBeNull();
  await expect(one.field("Text")).toHaveValue("Other's");
  expect(await downloaded(one, one.press("Export the earlier draft"))).toEqual(greeter("One's"));

  await one.field("Text").fill("One's again");
  await one.saved();
  await other.field("Text").fill("Too late");
  await other.press("Take theirs");
  await expect(other.field("Text")).toHaveValue("One's again");
  expect(await text()).toBe("One's again");
  await other.field("Text").fill("The last word");
  await expect(one.field("Text")).toHaveValue("The last word");
  await other.page.close();
});

test("a save that fails is tried again, also when only its answer was lost", async ({ page, open, api, site }) => {
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: greeter("First"), revision: 0 });
  await open(`/sites/${site.key}/flow?node=greet`);
  const editor = new Editor(page);
  await expect(editor.field("Text")).toHaveValue("First");
  await page.route("**/flow", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await editor.field("Text").fill("Stored, but never confirmed");
  await expect(page.getByRole("alert")).toContainText("Your edits are not saved yet");
  await editor.field("Text").fill("Written during the outage");
  await page.getByRole("link", { name: "Runs" }).click();
  await page.unrouteAll({ behavior: "wait" });

  await expect
    .poll(async () => (await api.get(`/sites/${site.key}/flow`)).flow)
    .toEqual(greeter("Written during the outage"));
  await page.goBack();
  await editor.saved();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a member who is no admin reads a run's steps, and has no editor", async ({ page, api, site, server }) => {
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: greeter("Welcome"), revision: 0 });
  await api.post(`/sites/${site.key}/flow/versions`, { revision: 1 });
  const { run } = await api.post(`/sites/${site.key}/runs`, { text: "Hi" });
  const account = { email: `${site.key}@example.com`, password: "correct horse battery" };
  await api.post("/members", { ...account, name: "A Member", role: "member", sites: [site.key] });

  await page.goto(`${server.url}/runs/${run}`);
  await signIn(page, account);
  await expect(new Editor(page).trace).toContainText("Welcome");
  await expect(page.getByRole("link", { name: /flow|functions/i })).toHaveCount(0);
  await page.goto(`${server.url}/sites/${site.key}/flow`);
  await expect(page.getByText("This page is for admins")).toBeVisible();
});

test("a flow can be unpublished, and published again", async ({ page, open, api, site }) => {
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: greeter("Welcome"), revision: 0 });
  await api.post(`/sites/${site.key}/flow/versions`, { revision: 1 });
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  await editor.choose("Unpublish");
  await editor.press("Unpublish", editor.dialog);
  await expect(editor.state).toContainText("Not published");
  await expect(api.post(`/sites/${site.key}/runs`, { text: "Hi" })).rejects.toThrow("no published flow");
  await editor.publish(1);
});
