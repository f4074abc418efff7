// The site's colour and the direction of its language.

import type { Setup } from "../protocol";
import { setAttributes } from "../ui/dom";

/** White has WCAG's contrast of 4.5 up to a luminance of 0.183, and black from 0.175. The sum is at most 0.001 high. */
function textColorOn(color: string) {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const channel = Number.parseInt(color.slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
    return sum + weight * ((channel + 0.055) / 1.055) ** 2.4;
  }, 0);
  return luminance < 0.183 ? "#fff" : "#000";
}

export function setLook(root: HTMLElement, { color, language }: Setup) {
  setAttributes(root, { lang: language.tag, dir: language.right_to_left ? "rtl" : "ltr" });
  root.style.setProperty("--accent", color);
  root.style.setProperty("--on-accent", textColorOn(color));
}
