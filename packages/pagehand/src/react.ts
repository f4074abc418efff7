"use client";

import { useCallback, useEffect, useInsertionEffect, useReducer, useRef, useState } from "react";
import { defineFunction, manifestOf, type PageFunction, standInFor } from "./functions.js";
import { type LoadOptions, load } from "./load.js";
import type { Schema } from "./schema.js";

/** A component that has suspended, or is gone, may never render again. */
const RENDER_WAIT_MS = 500;

/** Loads the widget. It renders nothing, and the widget stays if it unmounts. */
export function Pagehand(options: LoadOptions): null {
  const [first] = useState(options);
  useEffect(() => void load(first), [first]);
  return null;
}

/**
 * Declares a function while the component is mounted and `enabled` is not false.
 *
 * A call runs the handler of the latest render, so there is no list of dependencies and nothing to memoise.
 */
export function usePageFunction<S extends Schema | undefined = undefined>(
  definition: PageFunction<S> & { enabled?: boolean },
): void {
  const latest = useRef(definition);
  // Unlike an assignment while rendering, this skips the renders that React throws away.
  useInsertionEffect(() => {
    latest.current = definition;
  });
  const rendered = useRendered();
  const fingerprint = definition.enabled === false ? null : fingerprintOf(definition);

  useEffect(() => {
    if (fingerprint === null) return;
    const declared = latest.current;
    // A call that is under way keeps a handler that suits the arguments it was checked for.
    const current = () => (fingerprintOf(latest.current) === fingerprint ? latest.current : declared);
    return defineFunction<S>({
      ...declared,
      confirm:
        typeof declared.confirm === "function"
          ? (args) => (current().confirm as (sent: typeof args) => string)(args)
          : declared.confirm,
      handler: standInFor(declared.handler, async (args, context) => {
        const result = await current().handler(args, context);
        // The caller's next step must meet the state that this one set, and the functions that came with it.
        await rendered();
        return result;
      }),
    });
  }, [fingerprint, rendered]);
}

/** Differs whenever the function must be declared again. */
function fingerprintOf<S extends Schema | undefined>(definition: PageFunction<S>) {
  try {
    return JSON.stringify([manifestOf(definition), typeof definition.confirm]);
  } catch {
    // The widget reports the schema's fault when it is declared.
    return definition.name;
  }
}

/** Returns a function that waits until React has committed the updates made so far. */
function useRendered() {
  const [waiting] = useState(() => new Set<() => void>());
  const [turn, nextTurn] = useReducer((turn: number) => turn + 1, 0);
  // A clean-up, because it must also run when the update unmounts the component.
  // biome-ignore lint/correctness/useExhaustiveDependencies: it must run at each turn.
  useEffect(
    () => () => {
      for (const release of waiting) release();
      waiting.clear();
    },
    [turn, waiting],
  );
  return useCallback(
    () =>
      new Promise<void>((resolve) => {
        waiting.add(resolve);
        setTimeout(resolve, RENDER_WAIT_MS);
        nextTurn();
      }),
    [waiting],
  );
}
