// Stylesheets leave as text, so that those behind the visitor's sign-in need no request from the member.

import { bareAddress } from "./addresses";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'`;
/** An escape, a comment, a `url()` or a string. */
const TOKEN = new RegExp(String.raw`\\.|/\*.*?\*/|url\(\s*(${STRING}|[^)]*?)\s*\)|${STRING}`, "gis");
/** By this, rrweb shares a sheet out among the texts of its element. */
const SPLIT = "/* rr_split */";
const SELECTED = new RegExp(String.raw`(?<!\\)\[\s*([\w-]+)\s*(?:([~|^$*]?=)\s*(${STRING}|[\w-]+)[\sis]*)?\]`, "g");
const PRINTED = /\battr\(\s*([\w-]+)/g;

const unquoted = (text: string) => (/^["']/.test(text) ? text.slice(1, -1) : text);

/** Without comments, and with bare addresses. `tell` is for any other string. */
export function cleanCss(css: string, base: string, tell = (text: string) => text) {
  return css.replace(TOKEN, (token, url?: string) => {
    if (token.startsWith("\\") || token === SPLIT) return token;
    if (token.startsWith("/*")) return " ";
    // `@import` and `image-set()` take an address as a string.
    if (url === undefined) return tell(token.replace(/^(.)([^\s?]*[./][^\s?]*)\?\S+\1$/, "$1$2$1"));
    return /^["']?(#|data:)/i.test(url) ? token : `url("${bareAddress(unquoted(url), base)}")`;
  });
}

function readableRules(sheet: CSSStyleSheet) {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

const isImport = (rule: CSSRule): rule is CSSImportRule => "styleSheet" in rule;

function onItsTerms({ media, layerName }: CSSImportRule, css: string) {
  const layered = typeof layerName === "string" ? `@layer ${layerName}{${css}}` : css;
  return media.length > 0 ? `@media ${media.mediaText}{${layered}}` : layered;
}

const COMPARISONS: Record<string, (value: string, wanted: string) => boolean> = {
  "=": (value, wanted) => value === wanted,
  "~=": (value, wanted) => value.split(/\s+/).includes(wanted),
  "|=": (value, wanted) => value === wanted || value.startsWith(`${wanted}-`),
  "^=": (value, wanted) => value.startsWith(wanted),
  "$=": (value, wanted) => value.endsWith(wanted),
  "*=": (value, wanted) => value.includes(wanted),
};

/** The CSS of one copy, and what that says of the attributes which the page's looks depend on. */
export class Styles {
  /** For each attribute that a selector names, what it is compared with: the operator, then the value. */
  #selected = new Map<string, Map<string, [string, string]>>();
  #printed = new Set<string>();
  #learnt = new Set<string>();
  #linked = new WeakMap<CSSStyleSheet, string | null>();

  clean(css: string, base = document.baseURI) {
    const cleaned = cleanCss(css, base);
    for (const [whole, name = "", operator = "", value = ""] of cleaned.matchAll(SELECTED)) {
      const comparisons = this.#selected.get(name) ?? new Map();
      if (!comparisons.has(whole)) this.#learnt.add(name);
      this.#selected.set(name, comparisons.set(whole, [operator, unquoted(value)]));
    }
    for (const [, name = ""] of cleaned.matchAll(PRINTED)) {
      if (!this.#printed.has(name)) this.#learnt.add(name);
      this.#printed.add(name);
    }
    return cleaned;
  }

  /** Null for another origin's, which the page may not read. */
  textOf(sheet: CSSStyleSheet) {
    if (!this.#linked.has(sheet)) this.#linked.set(sheet, this.#read(sheet));
    return this.#linked.get(sheet) ?? null;
  }

  /** Whether a rule shows this attribute's value as text. */
  prints(name: string) {
    return this.#printed.has(name);
  }

  /** A value that selectors match as they do the true one, made only of what they name. None if no selector cares. */
  standInFor(name: string, value: string) {
    const comparisons = this.#selected.get(name);
    if (!comparisons) return undefined;
    const met = [...comparisons.values()].filter(([operator, wanted]) => COMPARISONS[operator]?.(value, wanted));
    if (met.some(([operator]) => operator === "=")) return value;
    const parts = met.map(([, wanted]) => wanted).sort((a, b) => value.indexOf(a) - value.indexOf(b));
    return [...new Set(parts)].join(" ");
  }

  /** The attributes that have come to matter since this was last asked. */
  takeLearnt() {
    const names = [...this.#learnt];
    this.#learnt.clear();
    return names;
  }

  /** rrweb does this only for links in the document itself, and not in a shadow root. */
  #read(sheet: CSSStyleSheet): string | null {
    const rules = readableRules(sheet);
    if (!rules) return null;
    const [imports, rest] = [[] as string[], [] as string[]];
    for (const rule of rules) {
      const imported = isImport(rule) && rule.styleSheet ? this.#read(rule.styleSheet) : null;
      if (isImport(rule) && imported !== null) rest.push(onItsTerms(rule, imported));
      // An import counts only before all other rules.
      else (isImport(rule) ? imports : rest).push(this.clean(rule.cssText, sheet.href ?? undefined));
    }
    return [...imports, ...rest].join("");
  }
}
