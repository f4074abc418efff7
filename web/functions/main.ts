// The ready-made functions. A site names those that it wants in `data-functions`.

import type { AddonHost } from "../widget/addons";
import type { Handler } from "../widget/contract";
import { watchClient } from "./diagnostics";
import { MANIFESTS, manifestOf, type Name } from "./manifests";
import { PLANS } from "./plans";

function handlerOf(name: Name): Handler {
  if (name === "get_client_diagnostics") return watchClient();
  return (...[input, { caller, signal }]) =>
    PLANS[name](input as never, { caller, signal, hasGrant: false, mustAsk: false }).run();
}

export function start({ registry, warn, setting }: AddonHost) {
  const choices = `Name any of ${Object.keys(MANIFESTS).join(", ")}.`;
  const names = new Set(setting.match(/[^\s,]+/g));
  if (names.size === 0) warn(`data-functions is empty. ${choices}`);
  for (const name of names) {
    const manifest = manifestOf(name);
    if (manifest) registry.define({ name, ...manifest }, handlerOf(name as Name));
    else warn(`There is no ready-made function "${name}". ${choices}`);
  }
}
