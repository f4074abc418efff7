// A real SMTP server on loopback, which keeps what it is sent. It refuses any address under `.invalid`.

import { once } from "node:events";
import { expect } from "@playwright/test";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

const ACCOUNT = { username: "pagehand", password: "mail-password" };

export class Smtp {
  private port = 0;
  private server;
  private readonly mails = [];

  get url() {
    return `smtp://${ACCOUNT.username}:${ACCOUNT.password}@127.0.0.1:${this.port}`;
  }

  /** After the first start it keeps its port. */
  async start() {
    this.server = new SMTPServer({
      allowInsecureAuth: true,
      disabledCommands: ["STARTTLS"],
      disableReverseLookup: true,
      closeTimeout: 1,
      onAuth: ({ username, password }, _, answer) =>
        answer(null, { user: username === ACCOUNT.username && password === ACCOUNT.password && username }),
      onRcptTo: ({ address }, _, answer) =>
        answer(address.endsWith(".invalid") && Object.assign(new Error("No such user here"), { responseCode: 550 })),
      onData: async (stream, { envelope }, answer) => {
        const recipients = envelope.rcptTo.map(({ address }) => address);
        this.mails.push({ ...(await simpleParser(stream)), recipients });
        answer();
      },
    });
    // A killed sender resets its connection.
    this.server.on("error", () => {});
    await once(this.server.listen(this.port, "127.0.0.1"), "listening");
    this.port = this.server.server.address().port;
    return this;
  }

  stop() {
    return new Promise((resolve) => this.server.close(resolve));
  }

  /** All the mail that has come for an address. */
  to(address: string) {
    return this.mails.filter(({ recipients }) => recipients.includes(address));
  }

  /** Waits for an address's first mail, or a later one. */
  async arrival(address: string, number = 1) {
    // Long enough for the outbox's second retry, should a slow machine miss the first.
    await expect.poll(() => this.to(address).length, { timeout: 90_000 }).toBeGreaterThanOrEqual(number);
    return this.to(address)[number - 1];
  }
}

/** The link under a label in a mail's plain text. */
export function linkIn(mail: { text: string }, label: string) {
  return mail.text.split(`${label}:\n`)[1].split("\n")[0];
}
