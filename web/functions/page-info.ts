import { cut } from "../widget/text";
import { labelOf, short, visibleElements } from "./elements";
import { visibleFields, whyNotFillable } from "./fields";
import { fit } from "./fit";
import { isOnThisSite } from "./go-to";
import type { Plan } from "./ready-made";

function handler() {
  const elements = visibleElements();
  const labels = (selector: string) =>
    elements.flatMap((element) => (element.matches(selector) && short(labelOf(element))) || []);
  const anchors = elements.filter((element) => element instanceof HTMLAnchorElement).filter(isOnThisSite);
  const lists = {
    headings: labels("h1, h2, h3, [role=heading]"),
    alerts: labels("[role=alert]"),
    buttons: [...new Set(labels("button, [role=button], input[type=submit], input[type=button]"))],
    fields: visibleFields().map((field) => ({
      label: short(labelOf(field) || field.name || field.id),
      type: field.type,
      fillable: !whyNotFillable(field),
    })),
    // Queries and fragments often hold tokens.
    links: [...new Map(anchors.map((a) => [a.pathname, { text: short(labelOf(a)), path: a.pathname }])).values()],
  };
  const page = {
    title: cut(document.title, 200),
    url: cut(location.origin + location.pathname, 2000),
    language: document.documentElement.lang || null,
  };
  return fit({ ...page, ...lists }, Object.values(lists));
}

export const plan = (): Plan => ({ run: handler });
