// Dropdowns and lists that a page makes of its own elements. They are used as a visitor would: open, find, press.

import { bestMatches } from "../../matching";
import { type Item, itemOf } from "../../page/items";
import { wordingOf } from "../../page/names";
import { isPrivate } from "../../page/regions";
import { isExpanded, TEXT_INPUT } from "../controls";
import { blur, focus, focused } from "../focus";
import { pressKey, replaceText, sendChange } from "../keyboard";
import { type Hand, PATIENCE_MS } from "../perform";
import { press } from "../pointer";
import { reach, spotOn } from "../reach";
import { called, checkPressable, checkUnchanged } from "../refusals";
import { until } from "../time";
import { descendants } from "../tree";
import { type Change, notAnOption } from "./change";
import { isChecked } from "./choices";
import { findOption, LIST, type Search, watchOptions } from "./options";

/** For each wait among the steps, so that all of them fit into a call's default of ten seconds. */
const STEP_MS = 2_000;
const OPEN_MS = 600;

const isChosen = (option: Element) => option.matches("[aria-selected=true]") || isChecked(option);

class Dropdown {
  readonly #field: Element;
  /** Where text filters the options, if anywhere. */
  readonly #input?: HTMLInputElement;
  readonly #drawn: () => Item[];
  #textBefore?: string;

  constructor(
    readonly item: Item,
    readonly hand: Hand,
  ) {
    this.#field = item.element;
    const isTypable = (part: Element) =>
      part.matches(`${TEXT_INPUT}:not([readonly], [aria-readonly=true], [aria-hidden=true], [type=hidden])`);
    if (!this.#field.matches(LIST))
      this.#input = [this.#field, ...descendants(this.#field)].find(isTypable) as HTMLInputElement;
    this.#drawn = watchOptions(this.#field, isExpanded(this.#field));
  }

  #isOpen() {
    if (this.#field.matches(LIST)) return false;
    return this.#field.hasAttribute("aria-expanded") ? isExpanded(this.#field) : this.#drawn().length > 0;
  }

  async press(item: Item, pressing?: () => void) {
    const { signal } = this.hand;
    const spot = await reach(item, signal);
    checkUnchanged(item);
    await press(item.element, spot, signal, pressing);
  }

  /** An input may lie inside the field, and counts as the same thing. */
  #pressField() {
    return this.press(itemOf(this.#input ?? this.#field));
  }

  async #open() {
    if (this.#field.matches(LIST) || this.#isOpen()) return;
    await this.#pressField();
    // One that is typed into may well show nothing yet.
    if (!this.#input) await until(() => this.#drawn().length > 0, OPEN_MS, this.hand.signal);
    await this.hand.settle(0, STEP_MS);
  }

  async #type(input: HTMLInputElement, text: string) {
    this.hand.signal.throwIfAborted();
    this.#textBefore ??= input.value;
    focus(input);
    replaceText(input, text);
    await this.hand.settle(PATIENCE_MS, STEP_MS);
  }

  async find(wanted: string): Promise<Search> {
    const search = () => findOption(this.#field, this.#drawn, wanted, this.hand.signal);
    await this.#open();
    if (!this.#input) return search();
    const offered = this.#drawn();
    const [exact] = bestMatches(offered, ({ name }) => [name], wanted, true);
    if (exact) return { option: exact, names: [] };
    await this.#type(this.#input, wanted);
    const filtered = await search();
    return filtered.option || filtered.names.length > 0 ? filtered : { names: offered.map(({ name }) => name) };
  }

  /** Escape comes last, because it may go on to close a dialog around the field. */
  async close() {
    const ways = [
      async () => this.#input && blur(),
      async () => !this.#input && spotOn(this.#field) && this.#pressField(),
      async () => {
        const element = focused();
        await pressKey(element && !isPrivate(element) ? element : this.#field, "Escape");
      },
    ];
    for (const way of ways) {
      if (!this.#isOpen()) break;
      this.hand.signal.throwIfAborted();
      if ((await way()) !== false) await this.hand.settle(0, STEP_MS);
    }
  }

  /** Whether the field, once left, still has the typed text. Then its options were only suggestions. */
  async keepsText(text: string) {
    if (!this.#input || this.#textBefore === undefined) return false;
    sendChange(this.#input);
    blur();
    await this.hand.settle(0, STEP_MS);
    return this.#input.value === text;
  }

  /** Puts back the text that was typed over, and learns all the options on the way. */
  async restore() {
    const input = this.#input;
    if (!input || this.#textBefore === undefined) return [];
    if (input.value !== this.#textBefore) await this.#type(input, this.#textBefore);
    if (!this.#isOpen()) {
      focus(input);
      await pressKey(input, "ArrowDown");
      await this.hand.settle(0, STEP_MS);
    }
    return this.#drawn().map(({ name }) => name);
  }

  /** What the field shows as chosen. Beside an input, that may be other elements, such as tags. */
  shown() {
    const field = this.#field;
    const box = field.matches("input") ? (field.parentElement?.parentElement ?? field) : field;
    return `${(this.#input ?? (field as HTMLInputElement)).value ?? ""} ${wordingOf(box)}`;
  }
}

/** `mayPress` is for an option that needs a yes of its own, as one in a confirm region does. */
export function choosing(item: Item, wanted: string, mayPress: (option: Item) => boolean): Change {
  if (!item.element.matches(LIST)) checkPressable(item);
  let holds = () => false;
  return {
    how: "choosing",
    async make(hand) {
      const dropdown = new Dropdown(item, hand);
      const before = dropdown.shown();
      try {
        const { option, names } = await dropdown.find(wanted);
        if (!option && (await dropdown.keepsText(wanted))) {
          hand.note(`It stays as typed. ${notAnOption(wanted, names).message}`);
          holds = () => true;
          return;
        }
        if (!option) {
          const all = await dropdown.restore();
          throw notAnOption(wanted, names.length > 0 ? names : all);
        }
        checkPressable(option);
        if (!mayPress(option))
          throw new Error(
            `${called(option)} needs the visitor's yes. Give that exact name, or open the list and click it.`,
          );
        // Where several can be chosen, a second press would take it away.
        const wasChosen = isChosen(option.element) && Boolean(option.element.closest("[aria-multiselectable=true]"));
        if (!wasChosen) await dropdown.press(option, hand.commit);
        await hand.settle(0);
        // A filter's text is not a choice, and goes when the field is left.
        if (item.element.matches("input")) blur();
        await dropdown.close();
        const isShown = () =>
          dropdown.shown() !== before || bestMatches([before], (text) => [text], option.name).length > 0;
        holds = () => wasChosen || (item.element.matches(LIST) ? isChosen(option.element) : isShown());
      } catch (error) {
        if (!hand.signal.aborted) await dropdown.close();
        throw error;
      }
    },
    holds: () => holds(),
  };
}
