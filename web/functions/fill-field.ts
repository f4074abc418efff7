import { DROPDOWN, roles } from "./act/controls";
import type { Change } from "./act/fill/change";
import { selecting, toggling } from "./act/fill/choices";
import { choosing } from "./act/fill/dropdown";
import { LIST } from "./act/fill/options";
import { PART, partsOf, stepping, typingDate, typingPart } from "./act/fill/steps";
import { editing, typing } from "./act/fill/text";
import { onlyOne } from "./act/find";
import { perform, present } from "./act/perform";
import { asksToFill, asksToPress } from "./act/question";
import { checkInFront } from "./act/reach";
import { called, checkUnchanged, checkUsable } from "./act/refusals";
import { until } from "./act/time";
import { short, visibleElements } from "./elements";
import { FIELD, whyNotFillable } from "./fields";
import { bestMatches } from "./matching";
import { type Item, itemOf } from "./page/items";
import { resolve } from "./page/refs";
import { EDITABLE } from "./page/survey";
import { closest } from "./page/tree";
import { censored, supplied } from "./page/typed";
import type { Context, Plan } from "./ready-made";

type Input = { field?: string; ref?: string; value: string; occurrence?: number };

/** A page may show a value only when it next draws. */
const DRAW_MS = 200;
const TOGGLE = `input[type=checkbox], input[type=radio], [aria-pressed], ${roles("checkbox switch radio menuitemcheckbox menuitemradio")}`;
const STEPPED = roles("slider spinbutton");
/** Choosing one of a search's suggestions would open it. */
const SEARCH = "input[type=search], :is(search, [role~=search]) input";

const isDate = (element: Element) => element.matches("[role~=group]") && partsOf(element).length > 1;

const isField = (element: Element) =>
  element.matches(`${FIELD}, ${TOGGLE}, ${DROPDOWN}, ${LIST}, ${STEPPED}, ${EDITABLE}`) || isDate(element);

const namesOf = (field: Element) => [itemOf(field).name, field.getAttribute("name") ?? "", field.id];

function named(wanted: string) {
  const matches = bestMatches(visibleElements().filter(isField), namesOf, wanted);
  // Libraries keep a hidden twin for the form to send, and give an open list its field's name.
  const isTwin = (field: Element) =>
    closest(field, "[aria-hidden=true]") || (field.matches(LIST) && matches.some((other) => other.matches(DROPDOWN)));
  const own = matches.filter((field) => !isTwin(field));
  return (own.length > 0 ? own : matches).map(itemOf);
}

function find({ field, ref, occurrence }: Input) {
  if (!ref && !field) throw new Error("Give the field's label, or a ref from read_page.");
  const item = ref ? resolve(ref) : onlyOne(named(field ?? ""), field ?? "", occurrence, "fields");
  if (!isField(item.element))
    throw new Error(`${called(item)} is not a field. If it opens a list, click it, and then the option.`);
  return item;
}

const isCalled = (item: Item, wanted: string) => bestMatches([item], ({ name }) => [name], wanted, true).length > 0;

function changeFor(item: Item, value: string, context: Context): Change {
  const { element } = item;
  if (element.matches("select")) return selecting(element as HTMLSelectElement, value);
  if (element.matches(TOGGLE)) return toggling(item, value);
  const isTyped =
    element.matches("input, textarea") &&
    (!element.matches(DROPDOWN) || element.matches(`textarea, ${SEARCH}`) || !value);
  if (isTyped) return typing(element as HTMLInputElement, value, context.hasGrant);
  if (element.matches(`${DROPDOWN}, ${LIST}`)) {
    // The visitor's yes is for the words that they were shown, and for no longer name that contains them.
    if (asksToFill(context, element, "choosing")) return choosing(item, value, (option) => isCalled(option, value));
    return choosing(item, value, (option) => !asksToPress(context, option.element, element));
  }
  if (element.matches(PART)) return typingPart(element, value);
  if (element.matches(STEPPED)) return stepping(element, value);
  return isDate(element) ? typingDate(element, value) : editing(element, value);
}

export function plan(input: Input, context: Context): Plan {
  const { value, field: wanted, occurrence = 1 } = input;
  const target = find(input);
  const { element } = target;
  const name = short(target.name || wanted || "");
  const refusal = whyNotFillable(element);
  if (refusal) throw new Error(`"${name}" ${refusal}.`);
  checkUsable(target);
  checkInFront(target);
  const change = changeFor(target, value, context);
  /** The page may draw a new field in the old one's place. */
  const current = () => (element.isConnected ? element : (named(wanted ?? name)[occurrence - 1]?.element ?? element));

  return {
    target,
    question: asksToFill(context, element, change.how)
      ? { kind: "fill", name, value: change.option ?? value }
      : undefined,
    async run() {
      supplied(value);
      let problem: string | undefined;
      let isDone = false;
      const { changes, note } = await perform(context, element, present(target, 0), async (hand) => {
        checkUnchanged(target);
        await change.make(hand);
        if (!(await until(() => change.holds(current()), DRAW_MS, hand.signal))) {
          throw new Error(`The page did not keep this value in "${name}": it undid or altered the change.`);
        }
        hand.tookEffect();
        isDone = true;
        problem = censored((current() as Partial<HTMLInputElement>).validationMessage ?? "") || undefined;
      });
      if (!isDone && context.signal.aborted)
        throw new Error(`It was stopped on the way, so "${name}" may be changed in part.`);
      return { filled: name, problem, changes, note };
    },
  };
}
