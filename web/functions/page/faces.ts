// Many pages hide a real control and draw their own in its place. To the visitor, that drawing is the control.

import { hasBoxInSight, isShown, sightOf } from "./sight";
import { labelsOf } from "./survey";
import { isTag, parentOf } from "./tree";

/** Not a text field: a hidden one is a trap for robots. Nor the copies that libraries keep for a form to submit. */
export const RESTYLED =
  ":is(input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), select)" +
  ":not([aria-hidden=true], [aria-hidden=true] > *)";

/** What the visitor sees of an element: itself, its label or the box around it. Nothing, if it is hidden. */
export function faceOf(element: Element): Element | undefined {
  if (isShown(element)) return element;
  if (!element.matches(RESTYLED)) return;
  const { gone, folded, style } = sightOf(element);
  const label = labelsOf(element).find((label) => isShown(label));
  // A press on the label works these even if they are not drawn at all.
  if (label && isTag(element, "input") && /checkbox|radio|file/.test(element.type)) return label;
  if (gone || folded || style.visibility !== "visible") return;
  const parent = parentOf(element);
  // One wrapper may be there only to hide it.
  const around = parent?.childElementCount === 1 ? [parent, parentOf(parent)] : [parent];
  return around.find((box) => box && box.localName !== "body" && hasBoxInSight(sightOf(box)));
}
