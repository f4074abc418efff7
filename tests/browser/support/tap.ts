// Sits between a page and the real server, to repeat, hold back or add frames.

import type { Page, WebSocketRoute } from "@playwright/test";

export class Tap {
  /** What the server has sent, held back or not. */
  readonly received = [];
  private readonly heldTypes = new Set<string>();
  private isCut = false;
  private socket?: WebSocketRoute;

  /** Call it before the page loads. */
  static async on(page: Page) {
    const tap = new Tap();
    await page.routeWebSocket(/\/socket$/, (socket) => {
      if (tap.isCut) return socket.close();
      tap.socket = socket;
      socket.connectToServer().onMessage((text) => {
        const frame = JSON.parse(String(text));
        tap.received.push(frame);
        if (!tap.heldTypes.has(frame.type)) socket.send(text);
      });
    });
    return tap;
  }

  /** The page gets no more frames of these types, unless the test delivers them. */
  hold(...types: string[]) {
    for (const type of types) this.heldTypes.add(type);
  }

  /** Closes the socket, and every later one. */
  cut() {
    this.isCut = true;
    return this.socket?.close();
  }

  latest(type: string) {
    return this.received.findLast((frame) => frame.type === type);
  }

  deliver(frame: object) {
    this.socket?.send(JSON.stringify(frame));
  }

  /** Delivers one more entry, by default in the current conversation. */
  deliverEntry(entry: object, cursor = this.latest("entries").cursor) {
    const blank = {
      kind: "message",
      text: null,
      buttons: [],
      attachments: [],
      call: null,
      event: null,
      client_id: null,
    };
    const entries = [{ ...blank, created_at: new Date().toISOString(), ...entry }];
    this.deliver({ type: "entries", cursor, entries });
  }
}
