// The ready-made functions. A site names those that it wants in `data-functions`.

import type { AddonHost } from "../widget/addons";
import { getClientDiagnostics } from "./diagnostics";
import { fillField } from "./fill-field";
import { goTo } from "./go-to";
import { getPageInfo } from "./page-info";
import { scrollTo } from "./scroll-to";

const FUNCTIONS = new Map<string, () => object>([
  ["get_page_info", getPageInfo],
  ["get_client_diagnostics", getClientDiagnostics],
  ["scroll_to", scrollTo],
  ["fill_field", fillField],
  ["go_to", goTo],
]);

export function start({ registry, warn, setting }: AddonHost) {
  const choices = `Name any of ${[...FUNCTIONS.keys()].join(", ")}.`;
  const names = new Set(setting.match(/[^\s,]+/g));
  if (names.size === 0) warn(`data-functions is empty. ${choices}`);
  for (const name of names) {
    const make = FUNCTIONS.get(name);
    if (make) registry.define({ name, ...make() });
    else warn(`There is no ready-made function "${name}". ${choices}`);
  }
}
