// The attributes of an element in the copy. None leaves unless it is named here, or the page's own CSS depends on it.

import { isTag } from "../functions/page/tree";
import { BLANK } from "../functions/page/typed";
import { BLANK_ATTRIBUTE, type Blank, OPEN_ATTRIBUTE } from "../shared/view";
import { bareAddress } from "./addresses";
import { wordsOf } from "./echoes";
import { isDrawn, type Kind } from "./kinds";
import type { Pictures } from "./pictures";
import { cleanCss, type Styles } from "./styles";

export type Attributes = Record<string, string | undefined>;

const words = (list: string) => new Set(list.split(" "));

const PLAIN = words(
  "class id dir lang hidden open disabled readonly required multiple size rows cols wrap colspan rowspan span width " +
    "height align valign border cellpadding cellspacing bgcolor color face nowrap start reversed type role slot part " +
    "exportparts media popover min max step low high optimum",
);
const WORDY = words("alt title placeholder label aria-label");
/** Whatever the CSS says. Those that matter are worked out from the element's state. */
const NEVER =
  /^(on|rr_|_css|data-(rr|pagehand)-|(value|checked|selected|src|srcset|srcdoc|nonce|action|contenteditable)$)/;
const DRAWING =
  /^(d|points|viewBox|transform|[cdfr]?[xy][12]?|r|offset|opacity|preserveAspectRatio|spreadMethod|pathLength|ref[XY]|orient|in2?|result|stdDeviation|values|mode|operator|display|visibility|overflow|(fill|stroke|stop|clip|mask|marker|filter|font|text|gradient|pattern|flood|dominant|vector|shape|paint).*)$/;
/** For a page whose stylesheets cannot be read. */
const STATE =
  /^(aria-(expanded|selected|checked|pressed|current|disabled|hidden|invalid|busy|orientation|sort)|data-(bs-|popper-)?(theme|state|side|placement|orientation|disabled|active|selected))$/;
const STATE_VALUE = /^[a-z-]{0,20}$/;
/** Frameworks scope their styles by the name of an empty attribute. */
const SCOPE = /^(data-v-|data-astro-cid-|_ng)/;

const PLACING = words(
  "position top right bottom left margin float clear order flex align-self justify-self grid-area z-index " +
    "vertical-align visibility opacity border-radius transform",
);

const flag = (isSet: boolean) => (isSet ? "" : undefined);

/** Not even its class leaves, so it is placed as the browser has placed it. */
export function blankAttributes(element: Element, blank: Blank): Attributes {
  const style = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  const { offsetWidth = box.width, offsetHeight = box.height, colSpan, rowSpan } = element as HTMLTableCellElement;
  const rules = [
    `display:${style.display === "inline" ? "inline-block" : style.display}`,
    `box-sizing:border-box;width:${offsetWidth}px;height:${offsetHeight}px`,
    ...[...PLACING].map((name) => `${name}:${style.getPropertyValue(name)}`),
  ];
  return {
    [BLANK_ATTRIBUTE]: blank,
    style: rules.join(";"),
    slot: element.getAttribute("slot") ?? undefined,
    ...(element.matches("td, th") && { colspan: String(colSpan), rowspan: String(rowSpan) }),
  };
}

function written(element: Element, name: string, styles: Styles) {
  const value = element.getAttribute(name) ?? "";
  if (NEVER.test(name)) return undefined;
  if (PLAIN.has(name) || (name === "name" && isTag(element, "slot"))) return value;
  if (name === "style") {
    // It has none where the page's Content-Security-Policy forbids the attribute.
    return (element as HTMLElement).style?.length ? cleanCss(value, element.baseURI, wordsOf) : undefined;
  }
  if (name === "href" || name === "xlink:href") {
    if (element.matches("a")) return "#";
    return "ownerSVGElement" in element ? bareAddress(value, element.baseURI) : undefined;
  }
  if ("ownerSVGElement" in element && DRAWING.test(name)) return cleanCss(value, element.baseURI);
  if (WORDY.has(name) || styles.prints(name)) return isDrawn(element) ? wordsOf(value) : "";
  if ((STATE.test(name) && STATE_VALUE.test(value)) || (SCOPE.test(name) && !value)) return value;
  return styles.standInFor(name, value);
}

function ofInput(input: HTMLInputElement, kind: Kind): Attributes {
  const { type, value, checked } = input;
  // A field for a date or a number would show no dots.
  if (kind === "typed") return value ? { type: "text", value: BLANK } : {};
  if (type === "checkbox" || type === "radio") return { checked: flag(checked) };
  const isShown = /^(submit|button|reset|range|color)$/.test(type) && value && isDrawn(input);
  return isShown ? { value: type === "range" ? value : wordsOf(value) } : {};
}

function ofLink({ sheet, href, baseURI }: HTMLLinkElement, styles: Styles): Attributes {
  const css = sheet && styles.textOf(sheet);
  if (sheet && css === null) return { rel: "stylesheet", href: bareAddress(href, baseURI) };
  // Never empty, which rrweb would take for none.
  return { _cssText: css || " " };
}

/** What an element shows that none of its attributes says. */
function ofState(element: Element, kind: Kind, styles: Styles, pictures: Pictures): Attributes {
  if (isTag(element, "input")) return ofInput(element, kind);
  if (isTag(element, "textarea")) return { value: element.value && BLANK };
  if (isTag(element, "option")) return { selected: flag(element.selected && isDrawn(element)) };
  if (isTag(element, "progress") || isTag(element, "meter")) return { value: String(element.value) };
  if (isTag(element, "dialog") && element.open)
    return { rr_open_mode: element.matches(":modal") ? "modal" : "non-modal" };
  if (isTag(element, "img") && isDrawn(element)) {
    return { src: pictures.sourceOf(element), width: String(element.width), height: String(element.height) };
  }
  if (isTag(element, "link") || isTag(element, "style")) {
    const isOff = !element.sheet || element.sheet.disabled;
    return { ...(isTag(element, "link") && ofLink(element, styles)), ...(isOff && { media: "not all" }) };
  }
  return {};
}

export function attributesOf(element: Element, kind: Kind, styles: Styles, pictures: Pictures): Attributes {
  const names = element.getAttributeNames();
  return {
    ...Object.fromEntries(names.map((name) => [name, written(element, name, styles)])),
    ...ofState(element, kind, styles, pictures),
    ...(names.includes("popover") && {
      [OPEN_ATTRIBUTE]: flag("popover" in element && element.matches(":popover-open")),
    }),
  };
}

/** Whether what it shows can change while its attributes and children stay as they are. */
export const hasState = (element: Element) =>
  element.matches("input, textarea, option, dialog, img, link, style, iframe, [popover]");

/** Whether some of its attributes wait until it is drawn. */
export const hasWords = (element: Element, styles: Styles) =>
  element.getAttributeNames().some((name) => WORDY.has(name) || styles.prints(name));
