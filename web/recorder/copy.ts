// Turns rrweb's events into those that one member is sent, from a snapshot on. No event leaves as rrweb made it: each is
// built anew here, and a kind that is not named here is dropped.

import {
  type addedNodeMutation,
  type adoptedStyleSheetData,
  EventType,
  IncrementalSource,
  type incrementalData,
  MouseInteractions,
  type mutationData,
  NodeType,
} from "@rrweb/types";
import { lookAfresh } from "../functions/page/moment";
import { listenToFields } from "./echoes";
import { pageNews } from "./news";
import { Nodes } from "./nodes";
import { mirror, type RrEvent } from "./rrweb";
import { cleanCss } from "./styles";

type AdoptedSheet = NonNullable<adoptedStyleSheetData["styles"]>[number];

/** Events, and the nodes that they add or remove. Past this, a new snapshot is cheaper. */
const MOST_WAITING = 20_000;

const incremental = (data: incrementalData): RrEvent => ({ type: EventType.IncrementalSnapshot, data });

const NO_MUTATION = {
  source: IncrementalSource.Mutation,
  adds: [],
  removes: [],
  texts: [],
  attributes: [],
} satisfies mutationData;

/** rrweb's player builds no children of an added element, and an editable region comes with its filling. */
function oneByOne(add: addedNodeMutation): addedNodeMutation[] {
  const { node } = add;
  if (node.type !== NodeType.Element) return [add];
  const children = node.childNodes.map((child) => ({ parentId: node.id, nextId: null, node: child }));
  return [{ ...add, node: { ...node, childNodes: [] } }, ...children];
}

export class Copy {
  /** When each text took the place of other words, in an element that the member already had. */
  readonly rewrittenAt = new WeakMap<Node, number>();
  #nodes = new Nodes();
  #waiting: RrEvent[] = [];
  #weight = 0;
  /** Nodes whose text or attributes have changed, however often. */
  #changed = new Set<number>();
  /** False while only the pointer and the scrolling have moved, which need no look at the whole page. */
  #mayHaveChanged = true;
  #mayPrune = false;
  #news = "";
  /** rrweb gives a sheet's rules once, with the first root that adopts it. That one may be private. */
  #unsentSheets = new Map<number, AdoptedSheet>();
  #sentSheets = new Set<number>();

  /** False if too much has piled up. It runs inside the page's own calls, so it does little. */
  note(event: RrEvent) {
    const data = event.type === EventType.IncrementalSnapshot ? event.data : undefined;
    if (data?.source === IncrementalSource.Input) this.#mayHaveChanged = true;
    else if (data?.source !== IncrementalSource.Mutation) this.#wait(event, 1);
    else {
      const { texts, attributes, adds, removes } = data;
      for (const { id } of [...texts, ...attributes]) this.#changed.add(id);
      for (const { id } of texts) this.#noteRewritten(id);
      for (const { node, parentId } of adds) {
        if (node.type === NodeType.Text && this.#nodes.has(parentId)) this.#noteRewritten(node.id);
      }
      if (adds.length + removes.length > 0) this.#wait(event, adds.length + removes.length);
      this.#mayHaveChanged = true;
    }
    return this.#weight <= MOST_WAITING;
  }

  lookAgain() {
    this.#mayHaveChanged = this.#mayPrune = true;
  }

  hasNews() {
    return this.#mayHaveChanged || this.#waiting.length > 0;
  }

  elementOf(id: number) {
    return this.#nodes.elementOf(id);
  }

  /** The next batch. Undefined if it takes a new snapshot. */
  take() {
    lookAfresh();
    if (this.#mayHaveChanged && this.#nodes.haveChangedKind(this.#changed)) return undefined;
    const events = this.#waiting.flatMap((event) => this.#rebuild(event) ?? []);
    const nowDrawn = this.#nodes.nowDrawn();
    if (this.#mayHaveChanged || nowDrawn.length > 0) events.push(...this.#changes([...this.#changed, ...nowDrawn]));
    if (this.#mayPrune) this.#nodes.forgetRemoved();
    this.#changed.clear();
    [this.#waiting, this.#weight, this.#mayHaveChanged, this.#mayPrune] = [[], 0, false, false];
    return events;
  }

  #noteRewritten(id: number) {
    const text = mirror.getNode(id);
    if (text) this.rewrittenAt.set(text, performance.now());
  }

  #wait(event: RrEvent, weight: number) {
    this.#waiting.push(event);
    this.#weight += weight;
  }

  #changes(ids: number[]) {
    listenToFields();
    const events: RrEvent[] = [];
    const { texts, attributes } = this.#nodes.changesOf(ids);
    if (texts.length + attributes.length > 0) events.push(incremental({ ...NO_MUTATION, texts, attributes }));
    const payload = pageNews();
    const news = `${payload.url} ${payload.title}`;
    if (news !== this.#news) events.push({ type: EventType.Custom, data: { tag: "page", payload } });
    this.#news = news;
    return events;
  }

  #rebuild(event: RrEvent): RrEvent | undefined {
    if (event.type === EventType.Meta) {
      const { width, height } = event.data;
      return { type: event.type, data: { href: pageNews().url, width, height } };
    }
    if (event.type === EventType.FullSnapshot) {
      const { node, initialOffset } = event.data;
      return { type: event.type, data: { node: this.#nodes.add(node), initialOffset } };
    }
    const data = event.type === EventType.IncrementalSnapshot && this.#rebuildIncrement(event.data);
    return data ? incremental(data) : undefined;
  }

  #rebuildIncrement(data: incrementalData): incrementalData | false | undefined {
    const nodes = this.#nodes;
    switch (data.source) {
      case IncrementalSource.Mutation:
        return this.#rebuildMutation(data);
      case IncrementalSource.ViewportResize:
        return { source: data.source, width: data.width, height: data.height };
      case IncrementalSource.Scroll:
        return nodes.isOpen(data.id) && { source: data.source, id: data.id, x: data.x, y: data.y };
      // Where the pointer is over something private would tell the keys of a keypad.
      case IncrementalSource.MouseMove:
      case IncrementalSource.TouchMove: {
        const last = data.positions.at(-1);
        return last && nodes.elementOf(last.id) && { source: data.source, positions: [{ ...last, timeOffset: 0 }] };
      }
      case IncrementalSource.MouseInteraction: {
        const { source, type, id, x, y } = data;
        return type === MouseInteractions.Click && nodes.elementOf(id) && { source, type, id, x, y };
      }
      case IncrementalSource.AdoptedStyleSheet:
        return this.#rebuildAdoption(data);
      case IncrementalSource.StyleSheetRule: {
        const { source, id, styleId, adds, removes, replace, replaceSync } = data;
        if (!this.#hasSheet(data)) return undefined;
        const whole = replace ?? replaceSync;
        const rules = adds?.map(({ rule, index }) => ({ rule: nodes.styles.clean(String(rule)), index }));
        const all = whole === undefined ? undefined : nodes.styles.clean(String(whole));
        return { source, id, styleId, adds: rules, removes, replaceSync: all };
      }
      case IncrementalSource.StyleDeclaration: {
        const { source, id, styleId, index, set, remove } = data;
        const cleaned = set && { ...set, value: cleanCss(String(set.value ?? ""), document.baseURI) };
        return this.#hasSheet(data) && { source, id, styleId, index, set: cleaned, remove };
      }
    }
  }

  #rebuildMutation(data: mutationData) {
    const nodes = this.#nodes;
    const removes = data.removes.filter(({ id }) => nodes.has(id));
    for (const { id } of removes) nodes.forget(id);
    const adds: addedNodeMutation[] = [];
    for (const { parentId, nextId, node } of data.adds) {
      if (nodes.isOpen(parentId)) adds.push(...oneByOne({ parentId, nextId, node: nodes.add(node) }));
      else nodes.forget(node.id);
    }
    return adds.length + removes.length > 0 && { ...NO_MUTATION, adds, removes, isAttachIframe: data.isAttachIframe };
  }

  #rebuildAdoption({ source, id, styleIds, styles: given = [] }: adoptedStyleSheetData) {
    for (const sheet of given) this.#unsentSheets.set(sheet.styleId, sheet);
    if (!this.#nodes.isOpen(id)) return undefined;
    const styles = styleIds.flatMap((styleId) => {
      const sheet = this.#unsentSheets.get(styleId);
      this.#unsentSheets.delete(styleId);
      this.#sentSheets.add(styleId);
      const rules = sheet?.rules.map(({ rule, index }) => ({ rule: this.#nodes.styles.clean(rule), index }));
      return rules ? { styleId, rules } : [];
    });
    return { source, id, styleIds, styles };
  }

  #hasSheet({ id = -1, styleId = -1 }: { id?: number; styleId?: number }) {
    return this.#nodes.isOpen(id) || this.#sentSheets.has(styleId);
  }
}
