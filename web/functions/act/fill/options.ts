// Finds the option that a caller means, wherever the page draws it, and also if it is yet to be drawn.

import { bestMatches } from "../../matching";
import { type Item, itemOf } from "../../page/items";
import { isPrivate } from "../../page/regions";
import { isDisabled } from "../../page/states";
import { contains } from "../../page/tree";
import { popupsOf, roles } from "../controls";
import { sweep } from "../sweep";
import { descendants, hasBox, pathOf, scrolls } from "../tree";

export const LIST = roles("listbox radiogroup");
const OPTION = `input[type=radio], ${roles("option radio menuitemradio")}`;

/** `names` are those to offer instead. */
export type Search = { option?: Item; names: string[] };

const optionsIn = (root: Element, selector = OPTION) =>
  descendants(root).filter((element) => element.matches(selector) && hasBox(element));

/** Call it before the field opens. A list that the field does not name is known by being new. */
export function watchOptions(field: Element, isOpen: boolean) {
  const anywhere = () => optionsIn(field.ownerDocument.documentElement, "[role~=option]");
  const others = new Set(isOpen ? [] : anywhere());
  return function drawn(): Item[] {
    const lists = field.matches(LIST) ? [field] : [field, ...descendants(field)].flatMap(popupsOf);
    const options =
      lists.length > 0 ? lists.flatMap((list) => optionsIn(list)) : anywhere().filter((option) => !others.has(option));
    return options.filter((option) => !isPrivate(option) && !isDisabled(option)).map(itemOf);
  };
}

/** The name itself, or as good as: not a longer one that contains it. */
function exactly(options: Item[], wanted: string) {
  return bestMatches(options, ({ name }) => [name], wanted, true)[0];
}

export async function findOption(
  field: Element,
  drawn: () => Item[],
  wanted: string,
  signal: AbortSignal,
): Promise<Search> {
  const seen = new Set<string>();
  const lookFor = (name: string) => () => {
    const options = drawn();
    for (const option of options) seen.add(option.name);
    return exactly(options, name);
  };
  const first = drawn()[0]?.element;
  // What also scrolls the field is the page, not the list.
  const list = first && pathOf(first).find((part) => scrolls(part) && (part === field || !contains(part, field)));
  const search = async (name: string) => {
    const found = lookFor(name)();
    return found || !list ? { found, isWhole: true } : sweep(list, lookFor(name), signal);
  };

  const { found, isWhole } = await search(wanted);
  if (found) return { option: found, names: [] };
  const near = bestMatches([...seen], (name) => [name], wanted);
  const option = isWhole && near[0] && near.length === 1 ? (await search(near[0])).found : undefined;
  return { option, names: near.length > 0 ? near : [...seen] };
}
