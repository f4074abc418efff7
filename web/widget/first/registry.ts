// The page's functions. Both ways to declare fill this one registry.

import type { Companion, Functions, Handler } from "../contract";
import { FUNCTION_NAME_CHARS, FUNCTIONS_PER_PAGE, MANIFESTS_BYTES } from "../limits";
import type { Declaration, Declarations } from "../protocol";
import { cut, describeError, isObject, notDeclared, toJson } from "../text";
import { advise, type PageFunction, readDeclaration } from "./declaration";
import { warn } from "./warn";

type ByName = Map<string, PageFunction>;

const TOO_LARGE = `all manifests together would be over ${MANIFESTS_BYTES} bytes, so the earlier set stays`;

const fits = (functions: ByName) =>
  [...functions.values()].reduce((total, { bytes }) => total + bytes, 0) <= MANIFESTS_BYTES;

export class Registry implements Functions {
  declare companion?: Companion;
  onChange = () => {};
  #functions: ByName = new Map();
  #dropped = new Map<string, string>();
  #stale = false;
  #declarations: Declarations = { version: 0, functions: [], dropped: [] };
  /** Each manifest in `#declarations`, and the version since which it has been the same. */
  #history = new Map<string, { json: string; since: number }>();

  register(list: unknown[]) {
    const next = new Map([...this.#functions].filter(([, { registered }]) => !registered));
    const added = list.flatMap((given) =>
      isObject(given) && typeof given.handler === "function"
        ? (this.#add(next, given, given.handler as Handler, true) ?? [])
        : [],
    );
    this.#commit(next, added);
  }

  /** `marks` are the fields of a manifest that only the ready-made functions have. */
  define(given: Record<string, unknown>, handler = given.handler, marks?: Pick<Declaration, "ready_made" | "grant">) {
    if (typeof handler !== "function") return this.#drop(given.name, "it needs a handler that is a function");
    const signal = given.signal as AbortSignal | undefined;
    if (signal && !signal.addEventListener) return this.#drop(given.name, "its signal must be an AbortSignal");
    if (signal?.aborted) return;
    const next = new Map(this.#functions);
    const added = this.#add(next, given, handler as Handler, false);
    if (!added) return;
    Object.assign(added.manifest, marks);
    this.#commit(next, [added]);
    signal?.addEventListener("abort", () => {
      const { name } = added.manifest;
      if (this.#functions.get(name) !== added) return;
      this.#functions.delete(name);
      this.#changed();
    });
  }

  /** A manifest removed and added again in between has not changed. */
  declarations(): Declarations {
    if (!this.#stale) return this.#declarations;
    this.#stale = false;
    const all = [...this.#functions.values()];
    advise(all);
    const next = {
      version: this.#declarations.version,
      functions: all.map(({ manifest, takesArgument }) => ({ ...manifest, takes_argument: takesArgument })),
      dropped: [...this.#dropped].map(([name, reason]) => ({ name, reason })),
    };
    if (toJson(next) === toJson(this.#declarations)) return this.#declarations;
    next.version++;
    this.#history = new Map(
      all.map(({ manifest }) => {
        const json = toJson(manifest);
        const earlier = this.#history.get(manifest.name);
        return [manifest.name, earlier?.json === json ? earlier : { json, since: next.version }];
      }),
    );
    this.#declarations = next;
    return next;
  }

  find(name: string, version: number) {
    this.declarations();
    return (this.#history.get(name)?.since ?? Infinity) <= version ? this.#functions.get(name) : undefined;
  }

  #add(functions: ByName, given: Record<string, unknown>, handler: Handler, registered: boolean) {
    try {
      const added = readDeclaration(given, handler, registered);
      const { name } = added.manifest;
      if (functions.has(name) || functions.size < FUNCTIONS_PER_PAGE) {
        functions.set(name, added);
        return added;
      }
      this.#drop(name, `a page may have ${FUNCTIONS_PER_PAGE} functions`);
    } catch (error) {
      this.#drop(given.name, describeError(error));
    }
  }

  #commit(next: ByName, added: PageFunction[]) {
    const accepted = fits(next);
    if (accepted) this.#functions = next;
    for (const { manifest } of added) {
      if (accepted) this.#dropped.delete(manifest.name);
      else this.#drop(manifest.name, TOO_LARGE);
    }
    this.#changed();
  }

  #drop(given: unknown, reason: string) {
    const name = cut(typeof given === "string" ? given : "", FUNCTION_NAME_CHARS);
    warn(notDeclared(name, reason));
    if (this.#dropped.size < FUNCTIONS_PER_PAGE) this.#dropped.set(name, cut(reason, 300));
    this.#changed();
  }

  #changed() {
    if (this.#stale) return;
    this.#stale = true;
    queueMicrotask(() => {
      this.declarations();
      this.onChange();
    });
  }
}
