// What following a link would do.

import { closest } from "../page/tree";
import { isSubmitButton } from "./controls";
import { descendants } from "./tree";

/** By these, Rails, Turbo, htmx and their like turn a press into a request that changes something. */
const REQUEST_ATTRIBUTE = /(^|[-:])(method|confirm|remote|request|post|put|patch|delete)$/;
const HANDLER_ATTRIBUTE = /^(on|@|ping$|download$|data-action$|(data-)?(hx|ng|phx)-|(x-on|v-on|wire):(?!navigate))/;

/** An SVG link's `href` is no string. */
export function addressOf(link: Element) {
  try {
    return new URL(link.getAttribute("href") ?? "", link.baseURI);
  } catch {
    return new URL("about:invalid");
  }
}

export const isScriptedRequest = (element: Element) =>
  [...element.attributes].some(
    ({ name, value }) => REQUEST_ATTRIBUTE.test(name) || (HANDLER_ATTRIBUTE.test(name) && /submit/i.test(value)),
  );

/** Such a link is a button for a script, or a way to a part of the page. */
export function staysOnPage(link: Element) {
  const withoutFragment = (url: string) => url.split("#")[0];
  const { href } = addressOf(link);
  return href.includes("#") && withoutFragment(href) === withoutFragment(link.ownerDocument.URL);
}

/** A link of this origin that only opens a page: with no query, and no sign that a script does more. */
export function isPlainLink(link: Element) {
  const { protocol, host, search, hash, username } = addressOf(link);
  if (!link.matches("a[href]:not([href=''], [role~=button])") || isScriptedRequest(link)) return false;
  if (link.getAttributeNames().some((name) => HANDLER_ATTRIBUTE.test(name))) return false;
  if (protocol !== location.protocol || host !== location.host || username || hash.includes("?")) return false;
  if (!staysOnPage(link)) return !search;
  // A route, or a part of the page. `#` and `#delete` lead nowhere, and so are there for a handler.
  return /^#!?\//.test(hash) || link.ownerDocument.getElementById(hash.slice(1)) !== null;
}

function opensNewTab(element: Element, target?: string | null) {
  const name = target || element.ownerDocument.querySelector("base[target]")?.getAttribute("target");
  if (!name || /^_(self|top|parent)$/i.test(name)) return false;
  return !descendants().some((frame) => frame.matches("iframe") && frame.getAttribute("name") === name);
}

/** Browsers keep these for a real press, and tell a script nothing of how its own fared. */
export function whyOnlyVisitorFollows(element: Element) {
  const link = closest(element, "a[href], area[href]");
  if (link && !/^(https?|javascript|blob|data):$/.test(addressOf(link).protocol)) return "opens another program";
  const { form, formTarget } = element as HTMLButtonElement;
  const isNewTab = link
    ? !link.matches("[download]") && !staysOnPage(link) && opensNewTab(link, link.getAttribute("target"))
    : isSubmitButton(element) && opensNewTab(element, formTarget || form?.getAttribute("target"));
  if (isNewTab) return "opens a new tab";
}
