// A TCP proxy on loopback that can fail the way networks do.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

type Link = { sockets: Socket[]; swallowing: boolean };

export class FaultyProxy {
  url = "";
  private mode: "passing" | "swallowing" | "refusing" = "passing";
  private readonly links = new Set<Link>();
  private readonly server = createServer((client) => this.accept(client));

  constructor(private readonly target: string) {}

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  /** Drops all traffic and closes nothing. A connection that has lost bytes stays dead after `restore`. */
  swallow() {
    this.mode = "swallowing";
    for (const link of this.links) link.swallowing = true;
  }

  /** Closes every connection, and each new one until `restore`. */
  cut() {
    this.mode = "refusing";
    for (const socket of [...this.links].flatMap(({ sockets }) => sockets)) socket.destroy();
    this.links.clear();
  }

  restore() {
    this.mode = "passing";
  }

  stop() {
    this.cut();
    this.server.close();
  }

  private accept(client: Socket) {
    if (this.mode === "refusing") return client.destroy();
    const upstream = connect(Number(new URL(this.target).port), "127.0.0.1");
    const link = { sockets: [client, upstream], swallowing: this.mode === "swallowing" };
    this.links.add(link);
    for (const [from, to] of [link.sockets, [upstream, client]]) {
      from.on("data", (bytes) => link.swallowing || to.write(bytes));
      from.on("close", () => link.swallowing || to.end());
      from.on("error", () => from.destroy());
    }
  }
}
