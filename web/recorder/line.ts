// A view's own socket. It keeps little on the way, so that the visitor's network has room for their chat.

import type { components } from "../shared/api.generated";
import { toJson } from "../widget/text";

type FromRecorder = components["schemas"]["FromRecorder"];
type ToRecorder = components["schemas"]["ToRecorder"];

/** At three bytes each, they fit the server's limit of a part. */
const PART_CHARS = 20_000;
const PARTS_ON_THE_WAY = 8;
/** Two of the server's pings. */
const SILENCE_MS = 45_000;

const beginsPair = (code: number) => code >= 0xd800 && code <= 0xdbff;

export class Line {
  #socket;
  #closed;
  #silence?: number;
  #unsent = "";
  #sent = 0;
  /** None until the server has accepted the ticket. */
  #passed?: number;

  constructor(server: URL, ticket: string, madeRoom: () => void, closed: () => void) {
    this.#closed = closed;
    this.#socket = new WebSocket(new URL("widget/view", server).href.replace("http", "ws"));
    this.#socket.onopen = () => this.#write({ type: "hello", ticket });
    this.#socket.onclose = closed;
    this.#socket.onmessage = ({ data }) => {
      this.#expectWord();
      const frame: ToRecorder = JSON.parse(data);
      if (frame.type === "ping") this.#write({ type: "pong" });
      if (frame.type !== "passed") return;
      this.#passed = frame.parts;
      this.#sendParts();
      if (this.hasRoom()) madeRoom();
    };
    this.#expectWord();
  }

  hasRoom() {
    return !this.#unsent && this.#mayWrite();
  }

  /** Only while it has room. */
  send(batch: string) {
    this.#unsent = batch;
    this.#sendParts();
  }

  close() {
    clearTimeout(this.#silence);
    this.#unsent = "";
    this.#socket.close();
  }

  #mayWrite() {
    return this.#passed !== undefined && this.#sent - this.#passed < PARTS_ON_THE_WAY;
  }

  #sendParts() {
    while (this.#unsent && this.#mayWrite()) {
      const end = PART_CHARS - Number(beginsPair(this.#unsent.charCodeAt(PART_CHARS - 1)));
      const text = this.#unsent.slice(0, end);
      this.#unsent = this.#unsent.slice(end);
      this.#sent++;
      this.#write({ type: "part", text, last: !this.#unsent });
    }
  }

  #write(frame: FromRecorder) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(toJson(frame));
  }

  #expectWord() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(this.#closed, SILENCE_MS);
  }
}
