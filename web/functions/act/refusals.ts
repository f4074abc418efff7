// What cannot be acted on, whoever asks and however they name it. Whether it is covered shows only later, in `reach.ts`.

import { short } from "../elements";
import { type Item, itemOf } from "../page/items";
import { isPrivate } from "../page/regions";
import { holdsSecret } from "../page/secrets";
import { isDisabled } from "../page/states";
import { closest, isOnPage } from "../page/tree";
import { dropdownOf } from "./controls";
import { whyOnlyVisitorFollows } from "./links";
import { reachedByClick } from "./touched";

export const SECRET = "is for a password, a code or a card, which only the visitor may enter";

export const called = ({ name, role }: Pick<Item, "name" | "role">) =>
  name ? `"${short(name)}"` : `The ${role || "element"}`;

export function checkUsable(item: Item) {
  const { element } = item;
  if (isPrivate(element)) throw new Error("That is in a private part of the page.");
  if (!isOnPage(element)) throw new Error(`${called(item)} is no longer on the page.`);
  if (isDisabled(element)) throw new Error(`${called(item)} is disabled.`);
}

/** Scrolling and waiting give a page time to put the element to another use, as a virtual list does with its rows. */
export function checkUnchanged(item: Item) {
  checkUsable(item);
  const { role, name } = itemOf(item.element);
  if (role !== item.role || name !== item.name) throw new Error(`${called(item)} has changed. Read the page again.`);
}

/** Pressing these would change a secret, such as a card's expiry month. */
export function choosesSecret(element: Element) {
  const field = dropdownOf(element) ?? closest(element, "select, [role~=listbox]");
  return Boolean(field && holdsSecret(field));
}

export function checkPressable(item: Item) {
  checkUsable(item);
  const refuse = (reason: string) => new Error(`${called(item)} ${reason}.`);
  const leaveToVisitor = (what: string) =>
    refuse(`${what}, which only the visitor can do. Show it to them with scroll_to`);
  for (const part of [...reachedByClick(item.element), dropdownOf(item.element) ?? item.element]) {
    if (isPrivate(part)) throw refuse("belongs to a private part of the page");
    if (isDisabled(part)) throw refuse("is disabled");
    if (part.matches("input[type=file]")) throw leaveToVisitor("chooses a file");
    if (part.matches("select, option, input[type=color], input[type=range]"))
      throw refuse("is drawn by the browser. Set it with fill_field");
    const reason = whyOnlyVisitorFollows(part);
    if (reason) throw leaveToVisitor(reason);
  }
  if (choosesSecret(item.element)) throw refuse(SECRET);
}
