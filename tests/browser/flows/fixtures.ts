// The demo with a model behind it, and a scripted Chat Completions server to be that model.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { Api } from "../support/api";
import { test as base, expect } from "../support/fixtures";
import { Demo } from "../support/server";
import { Visitor } from "../support/visitor";

export { expect };

/** One request to the model, which stays open until the test ends it. */
class Step {
  constructor(
    readonly body,
    private readonly response: ServerResponse,
  ) {
    response.writeHead(200, { "content-type": "text/event-stream" });
  }

  tool(name: string) {
    return this.body.tools.find((tool) => tool.function.name === name).function;
  }

  get lastResult() {
    return this.body.messages.findLast(({ role }) => role === "tool").content;
  }

  write(content: string) {
    this.send({ content });
  }

  end() {
    this.response.end("data: [DONE]\n\n");
  }

  call(name: string, args = {}) {
    this.send({ tool_calls: [{ index: 0, function: { name, arguments: JSON.stringify(args) } }] });
    this.end();
  }

  private send(delta: object) {
    this.response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
  }
}

type Fixtures = {
  /** `next` waits for the next request. */
  model: { env: Record<string, string>; next: () => Promise<Step> };
  /** Starts the demo with these `PAGEHAND_*` variables, and opens the chat in its storefront. */
  shop: (env?: Record<string, string>) => Promise<{ demo: Demo; api: Api; shopper: Visitor }>;
};

export const test = base.extend<Fixtures>({
  model: async ({}, use) => {
    const steps: Step[] = [];
    const server = createServer(async (request, response) => steps.push(new Step(await json(request), response)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const next = async () => {
      await expect.poll(() => steps.length).toBeGreaterThan(0);
      return steps.shift();
    };
    await use({ env: { PAGEHAND_MODEL: "openai-compatible:scripted", PAGEHAND_MODEL_URL: url }, next });
    server.close();
    server.closeAllConnections();
  },
  shop: async ({ page }, use) => {
    let demo: Demo | undefined;
    await use(async (env) => {
      demo = await new Demo(env).start();
      const api = new Api(demo.url, (await demo.addMember({ email: "tester@example.com" })).token);
      const [{ key }] = (await api.get("/sites")).items;
      const shopper = new Visitor(page, api, key, demo.storefront);
      await shopper.goto();
      await shopper.launcher.click();
      return { demo, api, shopper };
    });
    await demo?.dispose();
  },
});
