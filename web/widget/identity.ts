// Who this page speaks for: the browser's token, the signed-in user, or a test link's visitor.

import { load, save } from "./storage";

/** The JWT's `sub`, unchecked: it only tells a fresh token from another user's. */
export function subjectOf(jwt?: string) {
  try {
    const claims = jwt?.split(".")[1]?.replace(/-/g, "+").replace(/_/g, "/") ?? "";
    return String(JSON.parse(atob(claims)).sub);
  } catch {
    return jwt;
  }
}

export class Identity {
  /** The JWT of `user:token`. It is never stored. */
  userToken?: string;
  /** The JSON text of `user:data`. */
  userData?: string;
  /** The secret of a "Test on my page" link. While there is one, the browser's own token is kept but not used. */
  test?: string;
  #tokenKey;
  #testKey;
  #token?: string;
  #lastStored?: string;

  constructor(site: string) {
    this.#tokenKey = `pagehand:${site}`;
    this.#testKey = `pagehand:${site}:test`;
    this.test = load("sessionStorage", this.#testKey);
  }

  /** Takes over a token that another tab has stored. */
  token() {
    const stored = load("localStorage", this.#tokenKey);
    if (stored && stored !== this.#lastStored) this.#token = this.#lastStored = stored;
    return this.test ? undefined : this.#token;
  }

  setToken(token: string) {
    this.#token = token;
    save("localStorage", this.#tokenKey, token);
    this.#lastStored = load("localStorage", this.#tokenKey);
  }

  /** Puts back what a handler may have cleared. */
  restore() {
    if (this.test) save("sessionStorage", this.#testKey, this.test);
    if (this.#token && !load("localStorage", this.#tokenKey)) this.setToken(this.#token);
  }

  forget() {
    if (!this.test) this.forgetToken();
    this.userToken = this.userData = undefined;
  }

  forgetToken() {
    // The tab that reset the session may have stored its next token already.
    if (load("localStorage", this.#tokenKey) === this.#lastStored) save("localStorage", this.#tokenKey);
    this.#token = this.#lastStored = undefined;
  }

  /** Without a secret, ends the test. */
  setTest(secret?: string) {
    this.test = secret;
    save("sessionStorage", this.#testKey, secret);
  }
}
