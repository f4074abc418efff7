import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

const flow = {
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "conversation_started" },
    { id: "call", type: "widget_function", function: "get_plan", save_as: "plan" },
    { id: "ask", type: "ask", text: "You are on **{{ plan }}**.", buttons: ["Upgrade", "Stay"], save_as: "choice" },
    { id: "say", type: "send_message", text: "Noted: {{ choice }}." },
  ],
  edges: [
    { from: "start", to: "call" },
    { from: "call", to: "ask", port: "ok" },
    { from: "ask", to: "say", port: "Stay" },
  ],
};

test("a flow that calls as the chat opens finds a function declared late, and its buttons answer once", async ({
  visitor,
  page,
  host,
  embed,
  api,
  site,
}) => {
  const path = `/sites/${site.key}/flow`;
  const { revision } = await api.request("PUT", path, { flow, revision: (await api.get(path)).revision });
  await api.post(`${path}/versions`, { revision });
  // The page opens the chat at once, and its bundle arrives only after the widget has run.
  await page.route("**/bundle.js", async (route) => {
    await page.waitForFunction(() => window.pagehand);
    await route.fulfill({
      contentType: "text/javascript",
      body: 'flowWidget.defineFunction({ name: "get_plan", description: "d" }, () => "Basic")',
    });
  });
  const opens = embed.replace("</script>", '$connect.push(["do", "chat:open"])</script>');
  await visitor.goto(host.serve("/late", htmlPage(`${opens}<script type="module" src="/bundle.js"></script>`)));
  await expect(visitor.bubbles.locator("strong")).toHaveText("Basic");
  await expect(visitor.cards).toContainText("Done");

  await visitor.reload();
  await page.getByRole("button", { name: "Stay" }).dblclick();
  await expect(visitor.bubbles).toHaveText(["You are on Basic.", "Stay", "Noted: Stay."]);
  await expect(page.getByRole("button", { name: "Upgrade" })).toHaveCount(0);
  await visitor.push("set", "locale", ["es"]);
  await expect(visitor.cards).toContainText("Asistente");
});
