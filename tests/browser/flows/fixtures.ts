// The demo with a model behind it, and a scripted Chat Completions server to be that model.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test as base, expect } from "../console/fixtures";
import { Api } from "../support/api";
import { Demo } from "../support/server";
import { Visitor } from "../support/visitor";

export { expect };

/** One request to the model, which stays open until the test ends it. */
class Step {
  /** Resolves when the server hangs up, or the reply ends. */
  readonly closed: Promise<unknown>;

  constructor(
    readonly body,
    private readonly response: ServerResponse,
  ) {
    this.closed = new Promise((resolve) => response.on("close", resolve));
    response.writeHead(200, { "content-type": "text/event-stream" });
  }

  get offered(): string[] {
    return this.body.tools?.map((tool) => tool.function.name) ?? [];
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

  answer(content: string) {
    this.write(content);
    this.end();
  }

  end() {
    const finish = JSON.stringify({ choices: [{ delta: {}, finish_reason: "stop" }] });
    this.response.end(`data: ${finish}\n\ndata: [DONE]\n\n`);
  }

  call(name: string, args = {}) {
    this.send({ tool_calls: [{ index: 0, function: { name, arguments: JSON.stringify(args) } }] });
    this.end();
  }

  private send(delta: object) {
    this.response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
  }
}

type Started = { demo: Demo; api: Api; key: string };

type Fixtures = {
  /** `next` waits for the next request. */
  model: { env: Record<string, string>; next: () => Promise<Step> };
  /** Starts the demo with these `PAGEHAND_*` variables. */
  startDemo: (env?: Record<string, string>) => Promise<Started>;
  /** The same, and opens the chat in its storefront. */
  shop: (env?: Record<string, string>) => Promise<Started & { shopper: Visitor }>;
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
  startDemo: async ({}, use) => {
    let demo: Demo | undefined;
    await use(async (env) => {
      demo = await new Demo(env).start();
      const api = new Api(demo.url, (await demo.addMember({ email: "tester@example.com" })).token);
      return { demo, api, key: (await api.get("/sites")).items[0].key };
    });
    await demo?.dispose();
  },
  shop: ({ page, startDemo }, use) =>
    use(async (env) => {
      const started = await startDemo(env);
      const shopper = new Visitor(page, started.api, started.key, started.demo.storefront);
      await shopper.goto();
      await shopper.launcher.click();
      return { ...started, shopper };
    }),
});
