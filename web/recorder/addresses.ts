// The addresses of pictures, fonts and stylesheets, as they may leave.

import { withoutSession } from "../functions/page/address";

/** Font services choose the font by these. */
const HARMLESS_PARAMETERS = ["family", "display"];

/** Absolute, and without the password, query and fragment, which often hold tokens. Empty if it is of no use elsewhere. */
export function bareAddress(address: string, base: string) {
  if (/^(#|data:)/i.test(address)) return address;
  try {
    const { protocol, origin, pathname, searchParams } = new URL(address, base);
    const query = new URLSearchParams([...searchParams].filter(([name]) => HARMLESS_PARAMETERS.includes(name)));
    return /^https?:/.test(protocol) ? `${origin}${withoutSession(pathname)}${String(query) && `?${query}`}` : "";
  } catch {
    return "";
  }
}
