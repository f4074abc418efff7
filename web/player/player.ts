// Plays the visitor's events onto the copy, and fits that into the frame.

import { EventType, IncrementalSource, MouseInteractions } from "@rrweb/types";
import type { Spot } from "../shared/player";
import type { Trouble } from "../shared/view";
import { numberOf, objectOf, objectsOf, type Sent, textOf } from "./clean";
import { Copy } from "./copy";
import { Marks, part } from "./marks";
import { Scrolling } from "./scrolling";

/** After this much work it rests for as long, since in some browsers the console shares its thread. */
const SLICE_MS = 40;

const spotOf = (x: unknown, y: unknown): Spot => ({ x: numberOf(x), y: numberOf(y) });

export class Player {
  readonly copy = new Copy(part("copy"));
  readonly marks = new Marks(this.copy);
  readonly scrolling = new Scrolling(this.copy);
  /** Why the page sends no copy just now. */
  trouble: Trouble["reason"] | undefined;
  #scale = 1;

  /** Throws if the events are too much, or are none of rrweb's. The copy must then be taken down at once. */
  async draw(batches: string[]) {
    let began = performance.now();
    for (const { type, data } of batches.flatMap((batch) => objectsOf(JSON.parse(batch)))) {
      this.#play(type, objectOf(data));
      if (performance.now() - began < SLICE_MS) continue;
      this.copy.settle();
      await new Promise((resolve) => setTimeout(resolve, performance.now() - began));
      began = performance.now();
    }
    this.copy.settle();
    this.fit();
  }

  fit() {
    const { width, height } = this.copy.size ?? { width: innerWidth, height: innerHeight };
    this.#scale = Math.min(innerWidth / width, innerHeight / height) || 1;
    part("screen").style.cssText = `--scale: ${this.#scale}; scale: ${this.#scale}`;
  }

  /** From the frame's pixels to the visitor's. */
  unscaled = ({ x, y }: Spot): Spot => ({ x: x / this.#scale, y: y / this.#scale });

  #play(type: unknown, data: Sent) {
    if (type === EventType.Meta) this.copy.resize(data);
    if (type === EventType.IncrementalSnapshot) this.#change(data);
    if (type === EventType.Custom) this.#note(data.tag, objectOf(data.payload));
    if (type === EventType.FullSnapshot) {
      this.copy.rebuild(data);
      this.trouble = undefined;
      const { left, top } = objectOf(data.initialOffset);
      this.scrolling.begin(spotOf(left, top));
    }
  }

  #note(tag: unknown, { refs, dark, reason }: Sent) {
    if (tag === "page") {
      this.marks.nameBy(textOf(refs).slice(0, 40));
      // A frame's `prefers-color-scheme` is the scheme of the element around it.
      part("copy").style.colorScheme = dark === true ? "dark" : "light";
    }
    if (tag === "trouble") this.trouble = reason === "too_large" ? reason : "failed";
  }

  /** Any other kind of change is dropped: drawing on a canvas, playing media, selecting text, adding a font. */
  #change(data: Sent) {
    switch (data.source) {
      case IncrementalSource.Mutation:
        return this.copy.mutate(data);
      case IncrementalSource.StyleSheetRule:
      case IncrementalSource.StyleDeclaration:
      case IncrementalSource.AdoptedStyleSheet:
        return this.copy.restyle(data);
      case IncrementalSource.ViewportResize:
        return this.copy.resize(data);
      case IncrementalSource.Scroll:
        this.copy.settle();
        return this.scrolling.visitorScrolled(this.copy.nodeOf(data.id), spotOf(data.x, data.y));
      case IncrementalSource.MouseMove:
      case IncrementalSource.TouchMove:
        return this.#movePointer(objectsOf(data.positions).at(-1));
      case IncrementalSource.MouseInteraction:
        // A click by the keyboard or by a script has no place.
        if (data.type !== MouseInteractions.Click || !(data.x || data.y)) return;
        this.#movePointer(data);
        return this.marks.showPress();
    }
  }

  #movePointer(to: Sent | undefined) {
    this.copy.settle();
    if (to) this.marks.movePointer(this.copy.nodeOf(to.id), spotOf(to.x, to.y));
  }
}
