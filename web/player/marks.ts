// What is drawn over the copy: the visitor's pointer, and rings on what the member hovers over and has picked.

import type { Picked, Spot } from "../shared/player";
import { type Copy, isElement } from "./copy";
import { CONTROL, describeElement } from "./describe";
import { boxOf, elementsAt, originOf, pathOf } from "./places";

/** rrweb rewrites each `:hover` in a stylesheet to this class. */
const HOVER = ":hover";

export const part = (id: string) => document.getElementById(id) as HTMLElement;

export class Marks {
  readonly #copy: Copy;
  /** By their elements' ids, which outlast a fresh snapshot of the same page. */
  readonly #rings: { hovered?: number; picked?: number } = {};
  #refs = "";
  #underPointer: Element[] = [];

  constructor(copy: Copy) {
    this.#copy = copy;
  }

  movePointer(node: Node | null, { x, y }: Spot) {
    const origin = originOf(this.#copy, node ?? this.#copy.document);
    part("pointer").hidden = false;
    part("pointer").style.translate = `${origin.x + x}px ${origin.y + y}px`;
    const path = pathOf(this.#copy, isElement(node) ? node : null);
    for (const element of this.#underPointer) if (!path.includes(element)) element.classList.remove(HOVER);
    for (const element of path) element.classList.toggle(HOVER, true);
    this.#underPointer = path;
  }

  /** How the page that is being copied wants its elements named. Another page has other ids. */
  nameBy(refs: string) {
    if (refs === this.#refs) return;
    this.#refs = refs;
    this.#rings.hovered = undefined;
    this.#rings.picked &&= -1;
    part("pointer").hidden = true;
  }

  showPress() {
    part("pointer").animate({ boxShadow: ["0 0 0 0 #e11d48", "0 0 0 16px #e11d4800"] }, 400);
  }

  hover(at: Spot | null) {
    const element = this.#targetAt(at);
    this.#rings.hovered = element && this.#copy.idOf(element);
  }

  pick(at: Spot | null): Picked | undefined {
    const element = this.#targetAt(at);
    this.#rings.picked = element && this.#copy.idOf(element);
    return element && describeElement(element, this.#refs + this.#rings.picked, this.#copy.blankOf(element));
  }

  /** Puts the rings where their elements are now. Returns true if the picked one has just gone. */
  redraw(): boolean {
    const isGone = this.#rings.picked !== undefined && !this.#elementOf(this.#rings.picked);
    if (isGone) this.#rings.picked = undefined;
    for (const [name, id] of Object.entries(this.#rings)) {
      const element = this.#elementOf(id);
      part(name).hidden = !element;
      if (!element) continue;
      const { x, y, width, height } = boxOf(this.#copy, element);
      part(name).style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    }
    return isGone;
  }

  #elementOf(id: number | undefined): Element | undefined {
    const node = this.#copy.nodeOf(id);
    return isElement(node) && node.isConnected ? node : undefined;
  }

  /** The words or the icon in a control stand for that control. */
  #targetAt(at: Spot | null): Element | undefined {
    const path = at ? elementsAt(this.#copy, at).filter((element) => this.#copy.idOf(element) > 0) : [];
    return path.find((element) => element.matches(CONTROL)) ?? path.find((one) => !one.matches("html, body"));
  }
}
