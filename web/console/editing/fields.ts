import type { ChangeEvent } from "react";

/** What a form's controls hold, by field. It is stored as JSON, so a form with a secret must say so. */
export type Values = Record<string, unknown>;

export type Labels<V extends Values> = Record<keyof V, string> | ((field: string) => string);

type FieldOf<V, T> = { [Field in keyof V]: V[Field] extends T ? Field : never }[keyof V] & string;

export function labelOf<V extends Values>(labels: Labels<V>, field: string): string {
  return typeof labels === "function" ? labels(field) : (labels[field] ?? field);
}

export type Fields<V extends Values> = ReturnType<typeof bind<V>>;

/** `text` and `check` give the props of a `TextField`, `TextAreaField` or `SelectField`, and of a `CheckField`. */
export function bind<V extends Values>(values: V, labels: Labels<V>, set: (changed: Partial<V>) => void) {
  const setOne = (field: string, value: unknown) => set({ [field]: value } as Partial<V>);
  return {
    values,
    set,
    text: (field: FieldOf<V, string>) => ({
      label: labelOf(labels, field),
      value: values[field] as string,
      onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>) =>
        setOne(field, target.value),
    }),
    check: (field: FieldOf<V, boolean>) => ({
      label: labelOf(labels, field),
      checked: values[field] as boolean,
      onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setOne(field, target.checked),
    }),
  };
}

/** A set of ticked boxes, with one of them turned over. It is sorted, so that the order of the clicks is no change. */
export function toggled<T extends string>(chosen: readonly T[], value: T): T[] {
  return (chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value]).sort();
}
