// Uploads and downloads. They go over HTTP, with a short-lived pass that the socket asks for.

import { stopwatch } from "./clock";
import { warn } from "./events";
import type { Attachment } from "./protocol";
import { describeError } from "./text";

/** Half of a pass's life. */
const PASS_MS = 60_000;

/** A file for the next message. One carried over from the page before has only its `attachment`. */
export type Upload = Readonly<{ name: string; file?: File; attachment?: Attachment; failed?: boolean }>;

export class Files {
  /** Each is replaced, not changed, when it has been uploaded or has failed. */
  uploads: Upload[] = [];
  #server;
  #askForPass;
  #changed;
  #pass?: { secret: string; ageMs: () => number };
  #waiting: ((secret: string) => void)[] = [];

  constructor(server: URL, askForPass: () => void, changed: () => void) {
    this.#server = server;
    this.#askForPass = askForPass;
    this.#changed = changed;
  }

  uploaded() {
    return this.uploads.flatMap(({ attachment }) => attachment ?? []);
  }

  /** With `instead`, takes that one's place. */
  async upload(file: File, instead?: Upload) {
    const { name } = file;
    const upload = { name, file };
    if (instead) this.replace(instead, upload);
    else this.uploads.push(upload);
    this.#changed();
    try {
      const pass = await this.#getPass();
      // The pass may be another user's by now.
      if (!this.uploads.includes(upload)) return;
      const response = await this.#fetch(`?${new URLSearchParams({ name })}`, pass, file);
      this.replace(upload, { name, file, attachment: await response.json() });
    } catch (error) {
      warn(`"${name}" was not uploaded: ${describeError(error)}`);
      this.replace(upload, { name, file, failed: true });
    }
  }

  /** Only whoever uploaded a file can send it, and signing in makes a new visitor. */
  uploadAgain() {
    for (const upload of this.uploads) {
      if (upload.file) this.upload(upload.file, upload);
      else this.replace(upload, { name: upload.name, failed: true });
    }
  }

  /** Without `next`, removes it. */
  replace(upload: Upload, next?: Upload) {
    this.uploads = this.uploads.flatMap((other) => (other === upload ? (next ?? []) : other));
    this.#changed();
  }

  async download({ id }: Attachment) {
    return (await this.#fetch(`/${id}`, await this.#getPass())).blob();
  }

  setPass(secret: string) {
    this.#pass = { secret, ageMs: stopwatch() };
    for (const resolve of this.#waiting.splice(0)) resolve(secret);
  }

  dropPass() {
    this.#pass = undefined;
  }

  resend() {
    if (this.#waiting.length) this.#askForPass();
  }

  /** Waits for the socket while there is none. */
  #getPass() {
    if (this.#pass && this.#pass.ageMs() < PASS_MS) return this.#pass.secret;
    return new Promise<string>((resolve) => this.#waiting.push(resolve) === 1 && this.#askForPass());
  }

  async #fetch(path: string, pass: string, body?: File) {
    const response = await fetch(new URL(`widget/attachments${path}`, this.#server), {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${pass}` },
      credentials: "omit",
      body,
    });
    if (!response.ok) throw new Error((await response.json()).detail);
    return response;
  }
}
