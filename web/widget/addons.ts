// The scripts that only some sites load. An attribute on the widget's tag asks for the script of its name.

import type { Registry } from "./first/registry";
import { warn } from "./first/warn";

export type AddonHost = {
  registry: Pick<Registry, "define" | "companion">;
  warn: typeof warn;
  setting: string;
  /** A widget that was loaded before an upgrade may not give it. */
  script?: HTMLScriptElement;
};

/** Unlike a script element, `import()` inherits this script's CSP nonce and needs no Trusted Types policy. */
export function loadAddons(script: HTMLScriptElement, registry: Registry) {
  return ["webmcp", "functions"].map(async (name) => {
    const setting = script.dataset[name];
    if (setting === undefined) return;
    try {
      const addon = await import(/* @vite-ignore */ new URL(`${name}.js`, script.src).href);
      await addon.start({ registry, warn, setting, script } satisfies AddonHost);
    } catch (error) {
      warn(`data-${name} is off: ${error}`);
    }
  });
}
