// A member in a console session, who decides each call as its arguments say, through any server.

import { expect } from "@playwright/test";
import type { Account } from "../support/server";
import { ignoreOutage } from "./subject";

export class Approver {
  private cookie = "";

  constructor(private readonly pickServer: () => string) {}

  /** Returns the member's id. */
  async signIn({ email, password }: Account): Promise<string> {
    const response = await this.request("POST", "/session", { email, password });
    this.cookie = response.headers.getSetCookie()[0].split(";")[0];
    return (await response.json()).member.id;
  }

  async workUntil(isDone: () => boolean) {
    const decideAndLook = () => this.decideAll().catch(ignoreOutage).then(isDone);
    await expect.poll(decideAndLook, { timeout: 0, intervals: [250] }).toBe(true);
  }

  /** The call may have ended meanwhile. */
  async cancel(id: string) {
    expect([200, 409]).toContain((await this.request("POST", `/calls/${id}/cancel`)).status);
  }

  private async decideAll() {
    const { items } = await (await this.request("GET", "/approvals")).json();
    for (const { id, arguments: args } of items) {
      if (args.answer === "never") continue;
      const response = await this.request("POST", `/calls/${id}/approval`, { approved: args.answer === "allow" });
      expect([200, 409]).toContain(response.status);
    }
  }

  private request(method: string, path: string, body?: object) {
    return fetch(`${this.pickServer()}/api/v1${path}`, {
      method,
      headers: { cookie: this.cookie, "x-pagehand-console": "1", "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  }
}
