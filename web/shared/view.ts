// What a live copy has besides rrweb's own events and nodes. The page may forge all of it.

/** The payload of the custom event `page`, which comes with each snapshot and when the address or title changes. */
export type PageNews = {
  url: string;
  title: string;
  /** Followed by the id of an element of the copy, it is a `ref` for `click` and `scroll_to`. */
  refs: string;
  /** Whether the visitor's browser asks pages for their dark colours. */
  dark: boolean;
};

/** The payload of the custom event `trouble`. The page tries again by itself. */
export type Trouble = { reason: "too_large" | "failed" };

/** On a childless element that keeps the place of what is not shown. */
export const BLANK_ATTRIBUTE = "data-pagehand-blank";
export type Blank = "private" | "canvas" | "video" | "frame" | "embed";

/** On a popover that is open. */
export const OPEN_ATTRIBUTE = "data-pagehand-open";
