// Opt-in: talks to a real model. docs/development.md says how to run it.

import { expect, test } from "./fixtures";

const models = process.env.LIVE_MODELS?.split(",") ?? [];
const url = process.env.LIVE_MODEL_URL;

test.skip(models.length === 0, "Set LIVE_MODELS to PROVIDER:NAME, and LIVE_MODEL_URL for a server of your own.");

for (const model of models.length > 0 ? models : ["a real model"]) {
  test(`${model} reads the cart in the visitor's browser and answers from it`, async ({ shop }) => {
    test.setTimeout(660_000);
    const { api, key, shopper } = await shop({ PAGEHAND_MODEL: model, ...(url && { PAGEHAND_MODEL_URL: url }) });
    await shopper.type("What's in my cart?");

    const latest = async () => (await api.get(`/sites/${key}/runs`)).items[0];
    await expect.poll(async () => (await latest())?.ended_at, { timeout: 600_000 }).toBeTruthy();
    const trace = await api.get(`/runs/${(await latest()).id}`);
    await test.info().attach("trace", { body: JSON.stringify(trace, null, 2), contentType: "application/json" });

    expect(trace).toMatchObject({ status: "completed", error: null });
    expect(trace.calls[0]).toMatchObject({ name: "get_cart", caller: "ai", status: "ok" });
    // Only the browser knows these.
    await expect(shopper.bubbles.last()).toContainText(/morning mug|teapot|116/i);
  });
}
