import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

const flow = {
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "conversation_started" },
    { id: "who", type: "widget_function", function: "Get Name", save_as: "name" },
    { id: "greet", type: "send_message", text: "Hello, {{ name }}" },
  ],
  edges: [
    { from: "start", to: "who" },
    { from: "who", port: "ok", to: "greet" },
  ],
};

const declare = `flowWidget.defineFunction({ name: "Get Name", description: "The name." }, () => "Ada");`;
const openChat = `$connect.push(["do", "chat:open"]);`;
const send = `$connect.push(["do", "message:send", ["Hi"]]);`;

for (const [order, script] of Object.entries({
  "declared before the chat opens": declare + openChat,
  "declared just after it opens": openChat + declare,
  "declared just after the first message": openChat + send + declare,
})) {
  test(`a flow calls a function the moment the conversation starts: ${order}`, async ({
    api,
    site,
    host,
    embed,
    visitor,
  }) => {
    await api.publish(site.key, flow);
    await visitor.goto(host.serve("/early", htmlPage(`${embed}<script>${script}</script>`)));

    await expect(visitor.bubbles.filter({ hasText: "Hello, Ada" })).toHaveCount(1);
    expect((await api.get(`/calls?site=${site.key}`)).items).toMatchObject([{ caller: "flow", status: "ok" }]);
  });
}
