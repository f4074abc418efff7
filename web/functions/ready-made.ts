// What a ready-made function is made of. Its manifest is in `manifests.ts`, and its `plan` is listed in `plans.ts`.

import type { CallerKind } from "../widget/protocol";

export type Context = {
  caller: CallerKind;
  /** Whether the visitor has let this caller see and use the page. */
  hasGrant: boolean;
  /** The site's policy has the visitor confirm this call, so a plan that can word a question gives one. */
  mustAsk: boolean;
  /** Aborted by Stop, and when the call ends. */
  signal: AbortSignal;
  /** Lets the caller watch the page for as long as their grant lasts. */
  share(): Promise<void>;
};

/** `name` is the element's, or the path for `go_to`. `value` is the key, or what is filled in. */
export type Question = { kind: "click" | "key" | "fill" | "go_to"; name: string; value?: string };

export type Plan = {
  /** Ringed while the visitor is asked. */
  target?: { element: Element };
  question?: Question;
  run(): unknown;
};

/**
 * Finds the target, changes nothing, and throws if it cannot act. A call is planned when the visitor may have to be
 * asked, and again when it runs. It then goes ahead only without a question, or with the very one that was allowed.
 */
export type Planner<Input = never> = (input: Input, context: Context) => Plan;
