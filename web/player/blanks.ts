// What cannot be shown is a hatched box that says what it stands for.

import type { Blank } from "../shared/view";

const LABELS = new Map<string, string>([
  ["private", "Private"],
  ["canvas", "Canvas"],
  ["video", "Video"],
  ["frame", "Another site's frame"],
] satisfies [Blank, string][]);

export const labelOfBlank = (kind: string) => LABELS.get(kind) ?? "Embedded content";

/** As a picture, since a frame or an image can have neither text nor a pseudo-element. */
function backgroundFor(label: string): string {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${label.length * 13 + 20} 40"><text x="50%" y="27"
    text-anchor="middle" font-family="sans-serif" font-size="22" fill="#3f4150">${label}</text></svg>`;
  return `url("data:image/svg+xml,${encodeURIComponent(svg)}") center / auto min(100%, 44px) no-repeat,
    repeating-linear-gradient(135deg, #e4e4ea 0 8px, #eeeef2 8px 16px)`;
}

/** In its own style, which also holds in a shadow root. An undefined `kind` takes the label off again. */
export function labelBlank({ style, dataset }: HTMLElement, kind: string | undefined) {
  if (kind !== undefined) {
    dataset.pagehandLabel = labelOfBlank(kind);
    style.setProperty("background", backgroundFor(labelOfBlank(kind)), "important");
  } else if (dataset.pagehandLabel) {
    delete dataset.pagehandLabel;
    style.removeProperty("background");
  }
}
