// Uploads and downloads. They go over HTTP, with a short-lived pass that the socket asks for.

import { stopwatch } from "./clock";
import { warn } from "./events";
import type { Kept, Message, Upload } from "./kept";
import type { Attachment } from "./protocol";
import { describeError, randomId } from "./text";

/** Half of a pass's life. */
const PASS_MS = 60_000;
/** A time of day is shown to the minute, so it would say nothing of a shorter wait. */
const SOON_MS = 60_000;

/** With `retryAt`, the server will take the file then. */
type Failure = { retryAt?: number };
export type ShownUpload = Upload & { failure?: Failure };

export class Files {
  #server;
  #kept;
  #askForPass;
  #changed;
  #pass?: { secret: string; ageMs: () => number };
  #waiting: ((secret: string) => void)[] = [];
  /** The blobs that this page is uploading. */
  #going = new Set<string>();
  /** Never stored: leaving a page fails its uploads, and the next page must go on with them. */
  #failed = new Map<string, ShownUpload>();

  constructor(server: URL, kept: Kept, askForPass: () => void, changed: () => void) {
    this.#server = server;
    this.#kept = kept;
    this.#askForPass = askForPass;
    this.#changed = changed;
  }

  /** The files of the next message. Each is replaced, not changed, when it has been uploaded or has failed. */
  uploads(): ShownUpload[] {
    return this.#kept.list("file").map((upload) => (!upload.attachment && this.#failed.get(upload.blob)) || upload);
  }

  add(file: File) {
    const blob = randomId();
    this.#kept.set(`file:${blob}`, { blob, name: file.name });
    this.#kept.blobs.put(blob, file);
    this.resume();
  }

  remove({ blob }: Upload) {
    this.#kept.set(`file:${blob}`);
    this.#changed();
  }

  retry({ blob }: Upload) {
    this.#failed.delete(blob);
    this.resume();
  }

  /** Uploads what has yet to be, also if another page began it. */
  resume() {
    for (const upload of this.uploads()) {
      if (!upload.attachment && !upload.failure && !this.#going.has(upload.blob)) this.#upload(upload);
    }
    this.#changed();
  }

  uploadAgain(attachments: Message["attachments"]) {
    const { person } = this.#kept;
    const again = async ({ blob = "", name }: (typeof attachments)[number]) => ({
      ...(await this.#post({ blob, name }, () => this.#kept.person === person)),
      blob,
    });
    return Promise.all(attachments.map(again));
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
    for (const [blob, { failure }] of this.#failed) if (!failure?.retryAt) this.#failed.delete(blob);
    this.resume();
  }

  async #upload(upload: Upload) {
    const { blob, name } = upload;
    const isWanted = () => Boolean(this.#kept.get(`file:${blob}`));
    this.#going.add(blob);
    try {
      const attachment = await this.#post(upload, isWanted);
      if (isWanted()) this.#kept.set(`file:${blob}`, { blob, name, attachment });
    } catch (error) {
      if (isWanted()) warn(`"${name}" was not uploaded: ${describeError(error)}`);
      this.#failed.set(blob, { blob, name, failure: { retryAt: (error as Failure).retryAt } });
    }
    this.#going.delete(blob);
    this.#changed();
  }

  async #post({ blob, name }: Upload, isWanted: () => boolean): Promise<Attachment> {
    const contents = await this.#kept.blobs.get(blob);
    const pass = await this.#getPass();
    // The pass may be another user's by now.
    if (!contents || !isWanted()) throw new Error("The file is gone.");
    return (await this.#fetch(`?${new URLSearchParams({ name })}`, pass, contents)).json();
  }

  /** Waits for the socket while there is none. */
  #getPass() {
    if (this.#pass && this.#pass.ageMs() < PASS_MS) return this.#pass.secret;
    return new Promise<string>((resolve) => this.#waiting.push(resolve) === 1 && this.#askForPass());
  }

  async #fetch(path: string, pass: string, body?: Blob) {
    const response = await fetch(new URL(`widget/attachments${path}`, this.#server), {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${pass}` },
      credentials: "omit",
      body,
    });
    if (response.ok) return response;
    const waitMs = 1000 * Number(response.headers.get("retry-after"));
    const failure: Failure = { retryAt: waitMs > SOON_MS ? Date.now() + waitMs : undefined };
    throw Object.assign(new Error((await response.json()).detail), failure);
  }
}
