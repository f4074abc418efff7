// One pass over the page, in the order in which it is read, that finds the lines of its outline. It changes nothing.
// It can stop early and start at any node, so a long page costs the same in parts as in one go.

import { faceOf, RESTYLED } from "./faces";
import { isBehind, openPopups } from "./front";
import { type Kind, kindOf, nameAs } from "./kinds";
import { type FoundLine, type FoundPart, Lines, weightOf } from "./lines";
import { lookAfresh } from "./moment";
import { nameOf, wordingOf } from "./names";
import { isDrawnChoice } from "./overlays";
import { roleOf } from "./roles";
import { hasBoxInSight, isShown, isTextShown, type Sight, sightOf } from "./sight";
import { detailsOf, optionsOf } from "./states";
import { controlOf, labelsOf, WIDGET } from "./survey";
import { childrenOf, documentIn, isElement, isTag, isText, parentOf } from "./tree";
import { BLANK, NAME_CHARS } from "./typed";

export type Extent = {
  within?: Element;
  /** The `node` of the first line that is wanted. */
  from?: Node;
  /** That line was in a popup. */
  fromPopup?: boolean;
  /** The walk stops soon after its lines weigh this much. */
  weight?: number;
};

/** `muted`: an entry above already has this text. `inControl`: a press here is a press on a control above. */
type Context = { muted: boolean; inControl: boolean };

const PLAIN: Context = { muted: false, inControl: false };
const SAID_IN_FULL = new Set(["heading", "alert", "status"]);
const NOT_READ = new Set([WIDGET, "head", "script", "style", "noscript", "video", "audio", "canvas", "object"]);
/** A row that holds more is a page's layout, not a record. */
const ROW_WEIGHT = 2_000;
const BEHIND = "What follows is behind a dialog or menu, and cannot be used until that closes.";

class Walk {
  lines = new Lines();
  isCutShort = false;
  /** So many of the first lines are those of popups. */
  popupLines = 0;
  /** Until `from` is reached, its ancestors and itself. */
  private path?: Set<Node>;
  private popups: Element[] = [];
  private inRow = false;
  /** In the section that is being read, how many more controls are out of reach than within it. */
  private unreachable = 0;

  constructor(private readonly extent: Extent) {
    const { within, from } = extent;
    if (!within) this.popups = openPopups();
    const sections = within ? [within] : [...this.popups, document.documentElement];
    const path = new Set<Node>();
    for (let part = from; part; part = parentOf(part)) path.add(part);
    const first = [...path].map((part) => sections.indexOf(part as Element)).find((index) => index >= 0);
    // The page comes after a popup, wherever that was drawn.
    const hasClosed = extent.fromPopup && first === this.popups.length;
    if (first !== undefined && !hasClosed) this.path = path;

    let isPastFront = this.popups.length === 0;
    for (const section of sections.slice(this.path ? first : 0)) {
      if (this.isFull()) break;
      const start = this.lines.all.length;
      this.unreachable = 0;
      if (section === from) this.path = undefined;
      this.element(sightOf(section), PLAIN);
      this.lines.breakLine();
      this.path = undefined;
      if (!isPastFront && this.unreachable > 0) {
        isPastFront = true;
        this.lines.all.splice(start, 0, { kind: "note", text: BEHIND, node: section });
      }
      if (this.popups.includes(section)) this.popupLines = this.lines.all.length;
    }
  }

  private isFull() {
    if (!this.inRow && this.lines.weight > (this.extent.weight ?? Infinity)) this.isCutShort = true;
    return this.isCutShort;
  }

  private children(sight: Sight, context: Context) {
    for (const child of childrenOf(sight.element)) {
      if (this.path && !this.path.has(child)) continue;
      if (child === this.extent.from) this.path = undefined;
      if (this.isFull()) return;
      if (isElement(child)) {
        if (!this.popups.includes(child)) this.element(sightOf(child, sight), context);
      } else if (!context.muted && isText(child)) {
        if (!child.data.trim()) this.lines.space();
        else if (isTextShown(child, sight)) this.lines.write(child.data, child);
      }
      // If the way to `from` has been hidden since, what follows it is next.
      this.path = undefined;
    }
  }

  private element(sight: Sight, context: Context) {
    const { element, tag, display } = sight;
    if (sight.gone || sight.folded || NOT_READ.has(tag) || isDrawnChoice(element)) return;
    if (sight.faint) return this.hiddenControl(element);
    const breaks = tag === "br" || !/^(inline|contents|ruby)/.test(display);
    const isApart = display.startsWith("inline-") || (this.inRow && breaks);
    this.gap(isApart, breaks);
    if (!sight.private) this.content(sight, context);
    else if (!context.muted && isShown(element)) this.lines.write(` ${BLANK} `, element);
    this.gap(isApart, breaks);
  }

  private gap(isApart: boolean, breaks: boolean) {
    if (isApart) this.lines.space();
    else if (breaks) this.lines.breakLine();
  }

  private content(sight: Sight, context: Context) {
    const { element, tag, role } = sight;
    const kind = kindOf(sight, context.inControl);
    if (role === "row" && !this.inRow && !this.path && this.row(sight, kind)) return;
    // jQuery UI keeps the link that it has made a tab of.
    if (context.inControl && tag === "a" && element.matches("[role=tab] > a[tabindex='-1']")) return;
    if (kind?.is === "control") return this.control(sight, kind.role);
    if (kind) return this.group(sight, kind);
    if (sight.typedInto) return;
    const labelled = tag === "label" && controlOf(element);
    if (labelled) return this.label(sight, labelled);
    if (context.muted) return this.children(sight, context);

    if (SAID_IN_FULL.has(role)) {
      const name = wordingOf(element);
      if (name) this.entry(element, { role, name, states: [] });
      return this.children(sight, { ...context, muted: name.length <= NAME_CHARS });
    }
    if ((role === "img" || role === "progressbar") && hasBoxInSight(sight)) {
      const name = nameOf(element);
      if (role === "progressbar") return this.entry(element, { role, name, ...detailsOf(element, role, name) });
      if (name) return this.entry(element, { role, name, states: [] });
    }
    this.children(sight, context);
  }

  private entry(node: Element, entry: Omit<FoundLine & { kind: "entry" }, "kind" | "node">) {
    if (!this.path) this.lines.add({ kind: "entry", node, ...entry });
  }

  /** `place` is where the visitor sees it. */
  private offer(element: Element, role: string, place = element) {
    const name = nameAs(element, role);
    const details = detailsOf(element, role, name);
    const isReachable = !isBehind(place);
    this.unreachable += isReachable ? -1 : 1;
    const entry = {
      kind: "entry",
      node: place,
      element: isReachable ? element : undefined,
      role,
      name,
      ...details,
    } as const;
    if (!this.path) this.lines.add(entry);
    if (role === "listbox" && !this.inRow) this.lines.end(place);
    return entry;
  }

  private control(sight: Sight, role: string) {
    const { element } = sight;
    if (!isShown(element)) return this.hiddenControl(element);
    const { name, value } = this.offer(element, role);
    if (isTag(element, "select") && element === this.extent.within) return this.options(element);
    if (sight.typedInto || sight.tag === "select") return;
    const isSaid = role === "combobox" || (name.length <= NAME_CHARS && (value ?? "").length <= NAME_CHARS);
    const muted = isSaid && role !== "row" && (role !== "clickable" || !element.hasAttribute("aria-label"));
    this.children(sight, { muted, inControl: role !== "clickable" && role !== "row" });
  }

  private options(select: HTMLSelectElement) {
    for (const option of optionsOf(select)) {
      if (option === this.extent.from) this.path = undefined;
      if (!this.path && !this.isFull()) this.lines.add({ kind: "text", text: option.label, node: option });
    }
  }

  /** One that the page has drawn anew, unless its label stands for it. */
  private hiddenControl(wrapper: Element) {
    const control =
      wrapper.childElementCount === 1 && wrapper.localName !== "select" ? wrapper.firstElementChild : wrapper;
    if (!control?.matches(RESTYLED) || sightOf(control).private) return;
    const face = faceOf(control);
    if (face && !labelsOf(control).includes(face)) this.offer(control, roleOf(control), wrapper);
  }

  private label(sight: Sight, control: Element) {
    const face = sightOf(control).private ? undefined : faceOf(control);
    if (face === sight.element) this.offer(control, roleOf(control), face);
    const name = face ? nameOf(control) : "";
    const isNamedByIt = !sightOf(control).attributes.some((name) => name.startsWith("aria-label"));
    const isSaid = isNamedByIt || name.includes(wordingOf(sight.element).replace(/[\p{P}\s]+$/u, ""));
    const muted = name !== "" && name.length <= NAME_CHARS && isSaid;
    this.children(sight, { muted, inControl: true });
  }

  private group(sight: Sight, { role, states = [] }: Kind) {
    const { element } = sight;
    if (this.inRow || !isShown(element)) return this.children(sight, PLAIN);
    const isResumed = this.path !== undefined;
    this.entry(element, {
      role,
      name: nameAs(element, role),
      states,
      element: isBehind(element) ? undefined : element,
    });
    const opener = isResumed || states.length > 0 ? undefined : this.lines.all.at(-1);
    if (role === "frame" && !documentIn(element)) {
      this.lines.add({ kind: "note", text: "This frame is another site's, and cannot be read.", node: element });
    }
    this.children(sight, PLAIN);
    if (!this.isCutShort) this.lines.end(element, opener);
  }

  /** Says whether it has made one line of the row. */
  private row(sight: Sight, kind: Kind | undefined) {
    const { element } = sight;
    if (element.querySelector("table, [role=row], form, iframe, h1, h2")) return false;
    const { lines } = this;
    const read = (visit: () => void) => {
      this.lines = new Lines();
      visit();
      this.lines.breakLine();
      return this.lines.all.filter(
        (line): line is FoundLine & FoundPart => line.kind === "text" || line.kind === "entry",
      );
    };
    this.inRow = true;
    const own = read(() => kind?.is === "control" && isShown(element) && this.offer(element, kind.role));
    const cells = cellsOf(sight).map((cell) => read(() => this.element(cell, PLAIN)));
    this.inRow = false;
    this.lines = lines;

    // A row that can be pressed is named after its first words, and stands in their place.
    const [entry] = own;
    if (entry?.kind === "entry") {
      const named = cells.find(([part]) => part?.kind === "text" && part.text === entry.name);
      if (named) named[0] = entry;
      else cells[0]?.unshift(entry);
    }
    const row: FoundLine = { kind: "row", cells, node: element };
    if (weightOf(row) > ROW_WEIGHT) return false;
    if (cells.some((cell) => cell.length > 0)) lines.add(row);
    return true;
  }
}

/** Grids wrap their cells in elements that mean nothing. */
function cellsOf(row: Sight): Sight[] {
  return childrenOf(row.element).flatMap((child) => {
    const sight = isElement(child) && sightOf(child, row);
    if (!sight || sight.gone) return [];
    const wraps = sight.tag === "slot" || (!sight.role && child.querySelector("[role$=cell], [role$=header]"));
    return wraps && !sight.private ? cellsOf(sight) : [sight];
  });
}

export function walk(extent: Extent = {}) {
  lookAfresh();
  const { lines, isCutShort, popupLines } = new Walk(extent);
  return { lines: lines.all, isCutShort, popupLines };
}
