// Which page the copy is of, and how its elements are named in calls.

import { address, title } from "../functions/page/address";
import type { PageNews } from "../shared/view";
import { withoutEchoes } from "./echoes";

/** Of one page load, so that no ref names anything on the next. */
const REFS = `v${crypto.getRandomValues(new Uint32Array(1)).join("")}n`;

export const idInRef = (ref: string) => (ref.startsWith(REFS) ? Number(ref.slice(REFS.length)) : Number.NaN);

export const pageNews = (): PageNews => ({
  url: withoutEchoes(address()),
  title: withoutEchoes(title()),
  refs: REFS,
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
});
