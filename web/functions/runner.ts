// Plans and runs a call. This is the last word on whether it may act, whatever the server or the widget has checked.

import type { CallerKind } from "../widget/protocol";
import { manifestOf } from "./manifests";
import { fetchRegions } from "./page/regions";
import { PLANS } from "./plans";
import type { Plan, Question } from "./ready-made";

/** A question, and the element that is ringed with it. */
export type Asked = { question: Question; element?: Element };

export type Request = {
  name: string;
  input: unknown;
  caller: CallerKind;
  signal: AbortSignal;
  /** The caller's, if this tab has it. */
  grant?: string;
  mustAsk: boolean;
  /** What the call's plans have in common. Missing under a widget that cannot ask the visitor. */
  memory?: { hasRegions?: boolean; allowed?: Asked };
};

const askedBy = ({ question, target }: Plan) => question && { question, element: target?.element };

const isSame = (a: Asked, b: Asked) =>
  a.element === b.element && (["kind", "name", "value"] as const).every((key) => a.question[key] === b.question[key]);

const OLD_WIDGET = "If this page has been open since before Pagehand was upgraded, it must be reloaded.";

export class Runner {
  #regionsUrl;
  #share;
  #running = new Map<AbortController, string | undefined>();

  constructor(regionsUrl: URL, share: (grant: string, signal: AbortSignal) => Promise<void>) {
    this.#regionsUrl = regionsUrl;
    this.#share = share;
  }

  /** What the visitor would have to allow. A call that cannot be planned has nothing to ask, and says why when it runs. */
  async questionFor(request: Request) {
    try {
      await this.#fetchRegions(request);
      return askedBy(this.#plan(request));
    } catch {
      return undefined;
    }
  }

  async run(request: Request) {
    if (manifestOf(request.name)?.grant && !request.grant) {
      const hint = request.memory ? "" : ` ${OLD_WIDGET}`;
      throw new Error(`The visitor has not allowed you to use this page, so nothing was done.${hint}`);
    }
    const controller = new AbortController();
    const { signal } = controller;
    request.signal.addEventListener("abort", () => controller.abort(request.signal.reason));
    if (request.signal.aborted) controller.abort(request.signal.reason);
    this.#running.set(controller, request.grant);
    try {
      // An action that is aborted ends by itself, because only it knows how far it had come.
      return await this.#carryOut({ ...request, signal });
    } finally {
      this.#running.delete(controller);
    }
  }

  abortAll() {
    for (const controller of this.#running.keys()) {
      controller.abort(new Error("The visitor pressed Stop before it was done."));
    }
  }

  /** Aborts what runs under a grant that has ended. */
  abortUnless(isLive: (grant: string) => boolean) {
    for (const [controller, grant] of this.#running) {
      if (!grant || isLive(grant)) continue;
      controller.abort(new Error("The visitor's leave ended before it was done."));
    }
  }

  async #carryOut(request: Request) {
    const { memory, signal } = request;
    await this.#fetchRegions(request);
    signal.throwIfAborted();
    const planned = this.#plan(request);
    const asked = askedBy(planned);
    if (asked && !memory) throw new Error(`The visitor must confirm this, and could not be asked. ${OLD_WIDGET}`);
    if (asked && !(memory?.allowed && isSame(asked, memory.allowed))) {
      throw new Error("The page changed, and this is not what the visitor allowed. Nothing was done.");
    }
    return planned.run();
  }

  /** Once for each call, so that a change of the site's settings holds from the next one. */
  async #fetchRegions({ memory, signal }: Request) {
    if (memory?.hasRegions) return;
    await fetchRegions(this.#regionsUrl, signal);
    if (memory) memory.hasRegions = true;
  }

  #plan({ name, input, caller, signal, grant = "", mustAsk }: Request) {
    const context = { caller, signal, mustAsk, hasGrant: Boolean(grant), share: () => this.#share(grant, signal) };
    return PLANS[name as keyof typeof PLANS](input as never, context);
  }
}
