// The copy itself: rrweb's replayer, in a frame that runs no script, fed only with what `clean.ts` has rebuilt.

import { Replayer } from "@rrweb/replay";
import {
  EventType,
  type eventWithoutTime,
  IncrementalSource,
  type incrementalData,
  type mutationCallbackParam,
} from "@rrweb/types";
import type { Size } from "../shared/player";
import { BLANK_ATTRIBUTE, OPEN_ATTRIBUTE } from "../shared/view";
import { labelBlank } from "./blanks";
import { documentIn, LONGEST_SIDE, measure } from "./bounds";
import { cleanAttributes, cssOf, MODAL, nodeCleaner, numberOf, objectOf, objectsOf, type Sent, textOf } from "./clean";

const MOST_ADOPTED_SHEETS = 200;

export class Copy {
  /** The visitor's window. */
  size: Size | undefined;
  readonly #replayer: Replayer;
  #isMeasured = true;
  #isRebuilding = false;

  constructor(root: HTMLElement) {
    // rrweb scrolls a snapshot as soon as it is built, and scrolling lays it out.
    const onBuild = (node: unknown) => this.#isRebuilding && node === this.document.documentElement && this.settle();
    this.#replayer = new Replayer([], {
      root,
      liveMode: true,
      useVirtualDom: false,
      mouseTail: false,
      pauseAnimation: false,
      showWarning: false,
      insertStyleRules: ["* { scroll-behavior: auto !important }"],
      plugins: [{ onBuild }],
    });
    // The visitor's page may have a scroll bar, which takes some of its width.
    this.#replayer.iframe.removeAttribute("scrolling");
    this.#replayer.iframe.title = "Copy";
  }

  get document(): Document {
    return this.#replayer.iframe.contentDocument as Document;
  }

  nodeOf = (id: unknown): Node | null => this.#replayer.getMirror().getNode(numberOf(id));
  /** -1 for a node that the visitor's page does not have. */
  idOf = (node: Node): number => this.#replayer.getMirror().getId(node);

  resize(sent: Sent) {
    const side = (value: unknown) => Math.min(Math.max(Math.round(numberOf(value)), 100), LONGEST_SIDE);
    this.size = { width: side(sent.width), height: side(sent.height) };
    this.#cast({ type: EventType.Meta, data: { href: "", ...this.size } });
  }

  rebuild(sent: Sent) {
    const node = nodeCleaner()(objectOf(sent.node));
    this.#replayer.resetCache();
    [this.#isRebuilding, this.#isMeasured] = [true, false];
    this.#cast({ type: EventType.FullSnapshot, data: { node, initialOffset: { top: 0, left: 0 } } });
    this.#isRebuilding = false;
  }

  mutate(sent: Sent) {
    const clean = nodeCleaner();
    this.#mutate({
      removes: objectsOf(sent.removes).map(({ id, parentId, isShadow }) => ({
        id: numberOf(id),
        parentId: numberOf(parentId),
        isShadow: isShadow === true,
      })),
      adds: objectsOf(sent.adds).flatMap(({ parentId, nextId, node }) => {
        const next = numberOf(nextId) > 0 ? numberOf(nextId) : null;
        return { parentId: numberOf(parentId), nextId: next, node: clean(objectOf(node)) };
      }),
    });
    // Apart, since what a text or an attribute may be depends on its element, which may have just been added.
    this.#mutate({
      texts: objectsOf(sent.texts).flatMap(({ id, value }) => {
        const node = this.nodeOf(id);
        if (node?.nodeType !== Node.TEXT_NODE) return [];
        return { id: numberOf(id), value: node.parentNode?.nodeName === "STYLE" ? cssOf(value) : textOf(value) };
      }),
      attributes: objectsOf(sent.attributes).flatMap(({ id, attributes }) => {
        const node = this.nodeOf(id);
        if (!isElement(node)) return [];
        const isBlank = node.localName === "img" && node.hasAttribute(BLANK_ATTRIBUTE);
        return { id: numberOf(id), attributes: cleanAttributes(node.localName.toLowerCase(), attributes, isBlank) };
      }),
    });
  }

  /** A change that a script made to a stylesheet. rrweb only hands its texts to the browser's own parser. */
  restyle(sent: Sent) {
    cssOf(JSON.stringify(sent));
    const styleIds = Array.isArray(sent.styleIds) ? sent.styleIds.slice(0, MOST_ADOPTED_SHEETS) : [];
    this.#change({ ...sent, styleIds } as incrementalData);
  }

  /** Call it after changes, before anything can lay the copy out. It throws a `Refusal` if that would be too much. */
  settle() {
    if (this.#isMeasured) return;
    const special: HTMLElement[] = [];
    measure(this.document, (element) => {
      if (element.matches(`iframe, dialog, [popover], [${BLANK_ATTRIBUTE}]`) && "popover" in element)
        special.push(element as HTMLElement);
    });
    this.#isMeasured = true;
    for (const element of special) {
      if (element.popover) togglePopover(element);
      else if (element.nodeName === "DIALOG") toggleDialog(element as HTMLDialogElement);
      labelBlank(element, this.blankOf(element));
    }
  }

  /** What the element stands for, if it is a blank. */
  blankOf(element: Element): string | undefined {
    const inner = documentIn(element);
    return element.getAttribute(BLANK_ATTRIBUTE) ?? (inner && this.idOf(inner) === -1 ? "frame" : undefined);
  }

  #mutate(changes: Partial<mutationCallbackParam>) {
    const { removes = [], adds = [], texts = [], attributes = [] } = changes;
    if (adds.length + attributes.length > 0) this.#isMeasured = false;
    this.#change({ source: IncrementalSource.Mutation, removes, adds, texts, attributes });
  }

  #change(data: incrementalData) {
    this.#cast({ type: EventType.IncrementalSnapshot, data });
  }

  /** rrweb applies an event from the past at once. It would also keep each, for a rewind that never comes. */
  #cast(event: eventWithoutTime) {
    this.#replayer.addEvent({ ...event, timestamp: -1 });
    this.#replayer.events.length = 0;
  }
}

/** `instanceof` fails for a node of another frame. */
export const isElement = (node: Node | null | undefined): node is Element => node?.nodeType === Node.ELEMENT_NODE;

function togglePopover(element: HTMLElement) {
  const isOpen = element.hasAttribute(OPEN_ATTRIBUTE);
  if (isOpen === element.matches(":popover-open") || element.matches(":modal")) return;
  // An automatic one would close the others, and a dialog would take the member's focus.
  Object.assign(element, { popover: "manual", inert: true });
  element.togglePopover(isOpen);
  element.inert = false;
}

/** Only `showModal` puts a dialog on top, with its backdrop. While it is inert, it cannot take the member's focus. */
function toggleDialog(dialog: HTMLDialogElement) {
  const { open } = dialog;
  const isModal = open && dialog.hasAttribute(MODAL);
  if (isModal === dialog.matches(":modal")) return;
  dialog.inert = true;
  dialog.open = !isModal;
  if (isModal) dialog.showModal();
  else dialog.close();
  Object.assign(dialog, { open, inert: false });
}
