import { bestMatches, labelOf, OCCURRENCE, pick, pointAt, short } from "./elements";
import { type Field, isToggle, visibleFields, whyNotFillable } from "./fields";

function toggle(field: HTMLInputElement, value: string) {
  const allowed = field.type === "radio" ? ["true"] : ["true", "false"];
  if (!allowed.includes(value)) throw new Error(`The value for a ${field.type} must be ${allowed.join(" or ")}.`);
  // React listens for clicks on these, not for changes.
  if (String(field.checked) !== value) field.click();
}

function optionValue(select: HTMLSelectElement, wanted: string) {
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  const matches = bestMatches(options, ({ label, value }) => [label, value], wanted);
  if (matches[0] && matches.length === 1) return matches[0].value;
  const labels = (matches.length > 0 ? matches : options).slice(0, 20).map(({ label }) => short(label));
  throw new Error(`"${wanted}" is not exactly one of the options. They include: ${labels.join(", ")}.`);
}

/** A browser blanks or replaces a value that does not suit the type. A copy finds that out with nothing lost. */
function checkedValue(field: HTMLInputElement | HTMLTextAreaElement, value: string) {
  if (field.maxLength >= 0 && value.length > field.maxLength) {
    throw new Error(`The field takes at most ${field.maxLength} characters.`);
  }
  const copy = field.cloneNode() as typeof field;
  copy.value = value;
  if (value && !copy.value) throw new Error(`"${value}" does not suit a field of type ${field.type}.`);
  return value;
}

function enter(field: Field, value: string) {
  const { prototype } =
    field instanceof HTMLSelectElement
      ? HTMLSelectElement
      : field instanceof HTMLTextAreaElement
        ? HTMLTextAreaElement
        : HTMLInputElement;
  // React wraps the element's own `value`, and ignores an event for a change that went through its wrapper.
  Reflect.set(prototype, "value", value, field);
  field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function handler({ field: wanted, value, occurrence }: { field: string; value: string; occurrence?: number }) {
  const matches = bestMatches(visibleFields(), (field) => [labelOf(field), field.name, field.id], wanted);
  if (matches.length > 1 && !occurrence) {
    const labels = matches.slice(0, 10).map((field) => short(labelOf(field)));
    throw new Error(`"${wanted}" matches ${matches.length} fields: ${labels.join(", ")}. Give an occurrence.`);
  }
  const field = pick(matches, wanted, occurrence);
  const label = short(labelOf(field) || wanted);
  const refusal = whyNotFillable(field);
  if (refusal) throw new Error(`"${label}" ${refusal}.`);

  if (isToggle(field)) toggle(field, value);
  else enter(field, field instanceof HTMLSelectElement ? optionValue(field, value) : checkedValue(field, value));
  pointAt(field);
  return { filled: label, problem: field.validationMessage || undefined };
}

export const fillField = () => ({
  description:
    "Fill in one form field for the visitor, replacing what it holds. It does not submit the form, and refuses password and card fields.",
  parameters: {
    type: "object",
    properties: {
      field: { type: "string", minLength: 1, description: "The field's label, name or id" },
      value: { type: "string", description: "The text or option. For a checkbox or radio button, true or false" },
      occurrence: OCCURRENCE,
    },
    required: ["field", "value"],
  },
  handler,
});
