import { watchingDeparture } from "../shared/leaving";
import { labelOf, short } from "./elements";
import { type Field, isToggle, visibleFields, whyNotFillable } from "./fields";
import { bestMatches, pick, plain } from "./matching";
import { pointAt, unfold } from "./pointing";
import type { Plan } from "./ready-made";

/** A page may take a value back, or show it, only when it next draws. */
const LOOK_EVERY_MS = 50;
const LOOKS = 6;

/** How to put a value in a field, and how to tell afterwards that it is there. Making one throws if the value does not suit. */
type Change = { make(): void; holds(field: Field): boolean };

function announce(field: Field) {
  field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

function toggling(field: HTMLInputElement, value: string): Change {
  const allowed = field.type === "radio" ? ["true"] : ["true", "false"];
  if (!allowed.includes(value)) throw new Error(`The value for a ${field.type} must be ${allowed.join(" or ")}.`);
  const holds = (field: Field) => String(field.matches(":checked")) === value;
  // React listens for clicks on these, not for changes.
  return { make: () => holds(field) || field.click(), holds };
}

function choosing(select: HTMLSelectElement, wanted: string): Change {
  const options = [...select.options].filter((option) => !option.matches(":disabled"));
  const matches = bestMatches(options, ({ label, value }) => [label, value], wanted);
  const [option] = matches;
  // A list of countries often repeats some at its top.
  if (!option || matches.some(({ value }) => value !== option.value)) {
    const labels = (option ? matches : options).slice(0, 20).map(({ label }) => short(label));
    throw new Error(`"${wanted}" is not exactly one of the options. They include: ${labels.join(", ")}.`);
  }
  return {
    make() {
      select.selectedIndex = option.index;
      announce(select);
    },
    holds: ({ value }) => value === option.value,
  };
}

/** A browser blanks or replaces a value that does not suit the type. A copy finds that out with nothing lost. */
function whyUnsuitable(field: HTMLInputElement | HTMLTextAreaElement, value: string) {
  const copy = field.cloneNode() as HTMLInputElement;
  copy.value = value;
  const { type, min, max, step, maxLength } = copy;
  if (maxLength >= 0 && value.length > maxLength) return `The field takes at most ${maxLength} characters.`;
  if (type === "range" && !(value.trim() && Number(value) === Number(copy.value))) {
    return `The field takes a number from ${min || 0} to ${max || 100}, in steps of ${step || 1}.`;
  }
  if (type === "color" && copy.value !== value.toLowerCase()) return "The field takes a colour such as #1a73e8.";
  if (type !== "textarea" && /[\r\n]/.test(value.trim())) return "The field takes one line.";
  if (value && !copy.value) return `"${value}" does not suit a field of type ${type}.`;
}

/** A page may give a value its own form: `(555) 010-0100` for `5550100100`, or `12.00` for `12`. */
function saysTheSame(a: string, b: string) {
  if (a.trim() && b.trim() && !Number.isNaN(Number(a) + Number(b))) return Number(a) === Number(b);
  const core = (text: string) => plain(text).replace(/[\s\p{P}+]/gu, "") || text.trim();
  return core(a).toUpperCase() === core(b).toUpperCase();
}

function typing(field: HTMLInputElement | HTMLTextAreaElement, value: string): Change {
  const objection = whyUnsuitable(field, value);
  if (objection) throw new Error(objection);
  const before = field.value;
  let entered: string;
  return {
    make() {
      const { prototype } = field instanceof HTMLTextAreaElement ? HTMLTextAreaElement : HTMLInputElement;
      // React wraps the element's own `value`, and ignores an event for a change that went through its wrapper.
      Reflect.set(prototype, "value", value, field);
      entered = field.value;
      announce(field);
    },
    holds: ({ value }) => value === entered || (value !== before && saysTheSame(value, entered)),
  };
}

function changeFor(field: Field, value: string) {
  if (field instanceof HTMLSelectElement) return choosing(field, value);
  return isToggle(field) ? toggling(field, value) : typing(field, value);
}

const find = (wanted: string) =>
  bestMatches(visibleFields(), (field) => [labelOf(field), field.name, field.id], wanted);

type Input = { field: string; value: string; occurrence?: number };

async function fill({ field: wanted, value, occurrence }: Input, departure: Promise<unknown>) {
  const matches = find(wanted);
  if (matches.length > 1 && !occurrence) {
    const labels = matches.slice(0, 10).map((field) => short(labelOf(field)));
    throw new Error(`"${wanted}" matches ${matches.length} fields: ${labels.join(", ")}. Give an occurrence.`);
  }
  let field = pick(matches, wanted, occurrence);
  const label = short(labelOf(field) || wanted);
  const refusal = whyNotFillable(field);
  if (refusal) throw new Error(`"${label}" ${refusal}.`);
  const change = changeFor(field, value);

  unfold(field);
  change.make();
  for (let look = 0; look < LOOKS; look++) {
    await Promise.race([departure, new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS))]);
    // The page may have drawn a new field in its place.
    if (!field.isConnected) field = find(wanted)[(occurrence ?? 1) - 1] ?? field;
    if (!change.holds(field)) continue;
    pointAt(field);
    return { filled: label, problem: field.validationMessage || undefined };
  }
  throw new Error(`The page did not keep this value in "${label}": it undid or altered the change.`);
}

export const plan = (input: Input): Plan => ({ run: () => watchingDeparture((departure) => fill(input, departure)) });
