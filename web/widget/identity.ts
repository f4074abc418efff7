// Who this page speaks for: the browser's token, the signed-in user, or a test link's visitor.

import { load, save } from "./storage";

export const ANONYMOUS = "anonymous";
export const TESTER = "test";

/** The JWT's `sub`, unchecked: it only tells a fresh token from another user's. */
export function subjectOf(jwt?: string) {
  try {
    const claims = JSON.parse(atob(jwt?.split(".")[1]?.replace(/-/g, "+").replace(/_/g, "/") ?? ""));
    return String(claims.sub ?? JSON.stringify({ ...claims, exp: 0, iat: 0, nbf: 0, jti: 0 }));
  } catch {
    return jwt;
  }
}

/** Stands for a user in storage and in `hello`, without spelling out their id. It is the subject's FNV-1a hash. */
export function personOf(subject?: string) {
  if (subject === undefined) return ANONYMOUS;
  let hash = 0x811c9dc5;
  for (const char of subject) hash = Math.imul(hash ^ (char.codePointAt(0) ?? 0), 0x01000193);
  return `u${(hash >>> 0).toString(36)}`;
}

export class Identity {
  /** The JWT of `user:token`. It is never stored. */
  declare userToken?: string;
  /** Whether the server has refused that JWT. It still tells its user from the next one. */
  isRefused = false;
  /** The JSON text of `user:data`. */
  declare userData?: string;
  /** The secret of a "Test on my page" link. While there is one, the browser's own token is kept but not used. */
  declare test?: string;
  #tokenKey;
  #testKey;
  #userKey;
  #token?: string;
  #lastStored?: string;

  constructor(site: string) {
    this.#tokenKey = `pagehand:${site}`;
    this.#testKey = `pagehand:${site}:test`;
    this.#userKey = `pagehand:${site}:user`;
    this.test = load("sessionStorage", this.#testKey);
  }

  person() {
    return this.test ? TESTER : personOf(subjectOf(this.userToken));
  }

  /** The person of a page that names a user. */
  claim() {
    return this.userToken && !this.test ? this.person() : undefined;
  }

  /** The user whom a page of this browser last named, unless one has been anonymous since. */
  lastUser() {
    return load("localStorage", this.#userKey);
  }

  /** Makes this page's user the last, or nobody. */
  noteUser() {
    if (!this.test) save("localStorage", this.#userKey, this.claim());
  }

  /** Whether another page has removed or replaced the token since this one last looked. */
  isOutdated() {
    return load("localStorage", this.#tokenKey) !== this.#lastStored;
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
    if (!this.isOutdated()) for (const key of [this.#tokenKey, this.#userKey]) save("localStorage", key);
    this.#token = this.#lastStored = undefined;
  }

  /** Without a secret, ends the test. */
  setTest(secret?: string) {
    this.test = secret;
    save("sessionStorage", this.#testKey, secret);
  }
}
