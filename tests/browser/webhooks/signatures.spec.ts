import { writeFile } from "node:fs/promises";
import { Webhook } from "standardwebhooks";
import { htmlPage, snippet } from "../support/host";
import { expect, Visitor } from "../support/visitor";
import { test } from "./receiver";

test("the specification's library verifies a message and a handoff", async ({ sender, receiver, host, page }) => {
  const { server, site, api } = sender;
  const flow = {
    version: 1,
    nodes: [
      { id: "start", type: "start", on: "message" },
      { id: "pass", type: "handoff" },
    ],
    edges: [{ from: "start", to: "pass" }],
  };
  const file = test.info().outputPath("flow.json");
  await writeFile(file, JSON.stringify(flow));
  await server.cli(["flow", "publish", file, "--site", site.key]);
  const events = ["message.created", "conversation.handed_off"];
  const { secret } = await api.post(`/sites/${site.key}/webhooks`, { url: receiver.url, events });

  const visitor = new Visitor(page, api, site.key, host.serve("/", htmlPage(snippet(server.url, site.key))));
  await visitor.goto();
  const text = 'Größe "L" 🫖\nplease';
  await visitor.push("do", "message:send", [text]);

  const verified = () => receiver.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  await expect
    .poll(verified)
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ data: expect.objectContaining({ entry: expect.objectContaining({ text }) }) }),
        expect.objectContaining({ type: "conversation.handed_off" }),
      ]),
    );
  const [{ body, headers }] = receiver.requests;
  expect(() => new Webhook(secret).verify(`${body} `, headers)).toThrow("No matching signature");
});

test("after a rotation the new secret and the one before it verify, and no older one", async ({ sender, receiver }) => {
  const { site, api } = sender;
  const first = await api.post(`/sites/${site.key}/webhooks`, { url: receiver.url, events: ["call.ended"] });
  const second = await api.post(`/webhooks/${first.id}/secret`);
  const third = await api.post(`/webhooks/${first.id}/secret`);
  await api.post(`/webhooks/${first.id}/test`);
  await expect.poll(() => receiver.requests).toHaveLength(1);

  const [{ body, headers }] = receiver.requests;
  for (const { secret } of [second, third]) {
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: "webhook.test" });
  }
  expect(() => new Webhook(first.secret).verify(body, headers)).toThrow("No matching signature");
});
