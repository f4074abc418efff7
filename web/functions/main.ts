// The ready-made functions. A site names those that it wants in `data-functions`. This script only declares them.

import type { AddonHost } from "../widget/addons";
import type { Handler } from "../widget/contract";
import { watchClient } from "./diagnostics";
import { standIn } from "./loader";
import { MANIFESTS, manifestOf } from "./manifests";

export function start({ registry, warn, setting, script }: AddonHost) {
  const site = (script ?? document.querySelector<HTMLElement>("script[data-site][data-functions]"))?.dataset.site;
  if (!site) throw new Error("the widget's script tag is gone.");
  const help = standIn(site, warn);
  registry.companion = help;

  const choices = `Name any of ${Object.keys(MANIFESTS).join(", ")}.`;
  const names = new Set(setting.match(/[^\s,]+/g));
  if (names.size === 0) warn(`data-functions is empty. ${choices}`);
  for (const name of names) {
    const manifest = manifestOf(name);
    if (!manifest) {
      warn(`There is no ready-made function "${name}". ${choices}`);
      continue;
    }
    const handler: Handler = name === "get_client_diagnostics" ? watchClient() : (...call) => help.run(name, ...call);
    registry.define({ name, ...manifest }, handler, { ready_made: true, grant: manifest.grant });
  }
}
