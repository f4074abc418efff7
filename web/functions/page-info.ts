import { labelOf, short, visibleElements } from "./elements";
import { FIELD, type Field, whyNotFillable } from "./fields";
import { fit } from "./fit";
import { isOnThisSite } from "./go-to";
import { address, title } from "./page/address";
import { isTag } from "./page/tree";
import { censored } from "./page/typed";
import type { Plan } from "./ready-made";

const HEADING = "h1, h2, h3, [role=heading]";
const ALERT = "[role=alert]";
const BUTTON = "button, [role=button], input[type=submit], input[type=button]";

function handler() {
  const elements = visibleElements([HEADING, ALERT, BUTTON, FIELD, "a"].join());
  const fields = elements.filter((element): element is Field => element.matches(FIELD));
  const labels = (selector: string) =>
    elements.flatMap((element) => (element.matches(selector) && short(labelOf(element))) || []);
  const anchors = elements.filter((element) => isTag(element, "a")).filter(isOnThisSite);
  const lists = {
    headings: labels(HEADING),
    alerts: labels(ALERT),
    buttons: [...new Set(labels(BUTTON))],
    fields: fields.map((field) => ({
      label: short(labelOf(field) || field.name || field.id),
      type: field.type,
      fillable: !whyNotFillable(field),
    })),
    // Queries and fragments often hold tokens.
    links: [
      ...new Map(anchors.map((a) => [a.pathname, { text: short(labelOf(a)), path: censored(a.pathname) }])).values(),
    ],
  };
  const page = {
    title: title(),
    url: address(),
    language: document.documentElement.lang || null,
  };
  return fit({ ...page, ...lists }, Object.values(lists));
}

export const plan = (): Plan => ({ run: handler });
