// The HTTP API, with a member's bearer token.

import { expect } from "@playwright/test";

export class Api {
  constructor(
    private readonly url: string,
    private readonly token: string,
  ) {}

  /** Returns the parsed body, and throws on any status but 2xx. */
  async request(method: string, path: string, body?: unknown) {
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  get(path: string) {
    return this.request("GET", path);
  }

  post(path: string, body?: unknown) {
    return this.request("POST", path, body);
  }

  async publish(site: string, flow: object) {
    const draft = await this.get(`/sites/${site}/flow`);
    const { revision } = await this.request("PUT", `/sites/${site}/flow`, { flow, revision: draft.revision });
    await this.post(`/sites/${site}/flow/versions`, { revision });
  }

  /** The site's conversations, latest activity first. */
  async conversations(site: string) {
    const { items } = await this.get("/conversations?limit=200");
    return items.filter((conversation) => conversation.site === site);
  }

  /** Waits for the conversation that has a message with this text, and joins it. */
  async join(site: string, text: string) {
    const find = async () => {
      for (const { id, preview } of await this.conversations(site)) {
        // A flow may have answered already.
        if (preview?.text === text || (await new Conversation(this, id).messages()).includes(text)) return id;
      }
    };
    await expect.poll(find).toBeDefined();
    const conversation = new Conversation(this, await find());
    await conversation.post("/join");
    return conversation;
  }
}

export class Conversation {
  constructor(
    private readonly api: Api,
    readonly id: string,
  ) {}

  get(path = "") {
    return this.api.get(`/conversations/${this.id}${path}`);
  }

  post(path: string, body?: unknown) {
    return this.api.post(`/conversations/${this.id}${path}`, body);
  }

  say(text: string) {
    return this.post("/messages", { text });
  }

  call(name: string, args: unknown = {}, options = {}) {
    return this.post("/calls", { name, arguments: args, ...options });
  }

  async entries() {
    return (await this.get("/entries?limit=200")).items;
  }

  async messages() {
    return (await this.entries()).filter(({ kind }) => kind === "message").map(({ text }) => text);
  }

  async functions() {
    return (await this.get("/functions")).items;
  }

  async functionNames() {
    return (await this.functions()).map(({ name }) => name);
  }

  /** This conversation's audit records, newest first. */
  async calls() {
    return (await this.api.get(`/calls?conversation=${this.id}&limit=200`)).items;
  }
}
