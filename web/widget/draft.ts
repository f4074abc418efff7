// The next message, from the first key to the press of Send and the end of its uploads.

import type { Files } from "./files";
import type { Kept, Message } from "./kept";
import { FILES_PER_MESSAGE, MESSAGE_CHARS } from "./limits";
import { longerThan, randomId } from "./text";

type Send = (text: string, attachments: Message["attachments"], clientId: string) => void;

export class Draft {
  #kept;
  #files;
  #send;

  constructor(kept: Kept, files: Files, send: Send) {
    this.#kept = kept;
    this.#files = files;
    this.#send = send;
  }

  text() {
    return this.#kept.get("draft") ?? "";
  }

  setText(text: string) {
    this.takeBack();
    this.#kept.set("draft", text);
  }

  isTooLong() {
    return longerThan(this.text().trim(), MESSAGE_CHARS);
  }

  /** Signing in can join two drafts. */
  hasTooManyFiles() {
    return this.#files.uploads().length > FILES_PER_MESSAGE;
  }

  isSendable() {
    const uploads = this.#files.uploads();
    const isFaulty = this.isTooLong() || this.hasTooManyFiles() || uploads.some(({ failure }) => failure);
    return Boolean(this.text().trim() || uploads.length) && !isFaulty;
  }

  /** Whether Send was pressed, and waits for the uploads. */
  isSubmitted() {
    return Boolean(this.#kept.get("sendAs"));
  }

  submit() {
    if (!this.isSendable()) return;
    const id = this.#kept.get("sendAs") ?? randomId();
    if (!this.sendIfReady(id)) this.#kept.set("sendAs", id);
  }

  /** Any edit takes the press of Send back. */
  takeBack() {
    this.#kept.set("sendAs");
  }

  sendIfReady(id = this.#kept.get("sendAs")) {
    const uploads = this.#files.uploads();
    const attachments = uploads.flatMap(({ blob, attachment }) => (attachment ? { ...attachment, blob } : []));
    if (!id || !this.isSendable() || attachments.length < uploads.length) return false;
    // First, or another tab could send what is left of the draft while it is being cleared.
    this.takeBack();
    this.#send(this.text().trim(), attachments, id);
    this.#kept.set("draft");
    for (const upload of uploads) this.#files.remove(upload);
    return true;
  }
}
