// One visitor's way to the servers: each connection goes to any node, and all of them can fail in several ways.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

type Link = { page: Socket; node: Socket; deaf: boolean };

export class Balancer {
  url = "";
  private readonly links = new Set<Link>();
  private readonly server = createServer((page) => this.accept(page));

  constructor(private readonly pickNode: () => string) {}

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
    for (const socket of [...this.links].flatMap(({ page, node }) => [page, node])) {
      socket.pause();
      setTimeout(() => socket.resume(), ms);
    }
  }

  /** Closes one end, or none. The rest writes into the void until `ms` have passed. */
  halfOpen(ms: number, closed?: "page" | "node") {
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
    link.node.destroy();
    this.links.delete(link);
  }

  private accept(page: Socket) {
    const link = { page, node: connect(Number(new URL(this.pickNode()).port), "127.0.0.1"), deaf: false };
    this.links.add(link);
    for (const [from, to] of [
      [link.page, link.node],
      [link.node, link.page],
    ]) {
      from.setNoDelay();
      from.on("data", (bytes) => link.deaf || to.write(bytes));
      from.on("close", () => link.deaf || to.end());
      from.on("error", () => from.destroy());
    }
  }
}
