// All that passes between chat.js and extras.js. A page can stay open through a deploy before it fetches rating.js, so add
// to this file, make what you add optional, and change nothing that is in it.
//
// extras.js also relies on the chat's classes `choice` and `primary`, on its styles for a form, and on its shared colours.

import type english from "../../src/languages/en.json";
import type { components } from "../shared/api.generated";
import type { FromPage, VisitorEntry } from "../widget/protocol";

export type Rating = components["schemas"]["Rating"];
export type Vote = components["schemas"]["Vote"];

/** What the server does not have yet. */
export type Unrated = { vote?: Vote; typed?: string };

export type RatingLink = [
  /** It outlasts the page, and the visitor's tabs share it. */
  kept: { get(name: `rating:${string}`): Unrated | undefined; set(name: `rating:${string}`, value?: Unrated): void },
  /** Does nothing while offline. */
  send: (frame: FromPage, key: string) => void,
  say: (key: keyof typeof english) => string,
  /** Has the thread drawn again. */
  changed: () => void,
  /** Takes the focus from a control that is about to go. */
  refocus: () => void,
  /** In the chat's shadow root. */
  log: HTMLElement,
];

/** Takes a row for each entry, and returns them with the questions in their places. */
export type AddQuestions = (rows: HTMLElement[], entries: VisitorEntry[]) => HTMLElement[];

/** What extras.js exports. */
export type Extras = {
  /** It is called again when the chat is drawn in another language. */
  startRatings(...link: RatingLink): AddQuestions;
  drawPicture(file: Blob): Promise<HTMLCanvasElement>;
};
