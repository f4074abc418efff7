// What passes between the console and the frame that draws a live view. They may be in different processes.

import type { Entry } from "./outline";
import type { Trouble } from "./view";

/** A place in the frame, in its own pixels. */
export type Spot = { x: number; y: number };

export type ToPlayer =
  /** The first message. From then on, nothing is loaded but from these origins. */
  | { type: "start"; hosts: string[] }
  /** Each is a JSON array of rrweb's events, as the visitor sent it. Answered by `drawn` or `refused`. */
  | { type: "draw"; batches: string[] }
  | { type: "hover"; at: Spot | null }
  /** Answered by `picked`. */
  | { type: "pick"; at: Spot | null }
  /** Scrolls the copy, and not the visitor's page. */
  | { type: "look"; at: Spot; by: Spot }
  /** Goes back to where the visitor has scrolled. */
  | { type: "follow" };

export type Size = { width: number; height: number };

/** An element of the copy, in the terms of an outline. */
export type Picked = { item: Entry; isPrivate: boolean };

export type FromPlayer =
  | { type: "ready"; isCookieless: boolean }
  /** `size` is that of the visitor's window, once there is a copy. */
  | { type: "drawn"; size: Size | undefined; trouble: Trouble["reason"] | undefined }
  /** The copy was taken down, and nothing more will be drawn. */
  | { type: "refused"; reason: string }
  | { type: "picked"; picked: Picked | undefined }
  | { type: "looking"; elsewhere: boolean };
