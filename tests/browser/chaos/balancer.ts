// One visitor's way to the servers: each connection goes to any server, and all of them can fail in several ways.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

type Link = { page: Socket; server: Socket; deaf: boolean };

export class Balancer {
  url = "";
  private readonly links = new Set<Link>();
  private readonly server = createServer((page) => this.accept(page));

  constructor(private readonly pickServer: () => string) {}

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  cut() {
    for (const link of this.links) this.drop(link);
  }

  /** Holds all bytes back, and then delivers them. */
  stall(ms: number) {
    for (const socket of [...this.links].flatMap(({ page, server }) => [page, server])) {
      socket.pause();
      setTimeout(() => socket.resume(), ms);
    }
  }

  /** Closes one end, or none. The rest writes into the void until `ms` have passed. */
  halfOpen(ms: number, closed?: "page" | "server") {
    for (const link of this.links) {
      link.deaf = true;
      if (closed) link[closed].destroy();
      setTimeout(() => this.drop(link), ms);
    }
  }

  stop() {
    this.cut();
    this.server.close();
  }

  private drop(link: Link) {
    link.page.destroy();
    link.server.destroy();
    this.links.delete(link);
  }

  private accept(page: Socket) {
    const link = { page, server: connect(Number(new URL(this.pickServer()).port), "127.0.0.1"), deaf: false };
    this.links.add(link);
    for (const [from, to] of [
      [link.page, link.server],
      [link.server, link.page],
    ]) {
      from.setNoDelay();
      from.on("data", (bytes) => link.deaf || to.write(bytes));
      from.on("close", () => link.deaf || to.end());
      from.on("error", () => from.destroy());
    }
  }
}
