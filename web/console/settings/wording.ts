import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Wording } from "../api/types";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";

export type Languages = Wording["overrides"];
/** `fallback`, and each reworded string under its `fieldOf`. */
export type WordingValues = { fallback: string; [field: string]: string | undefined };

export const ENGLISH = "en";
const names = new Intl.DisplayNames(ENGLISH, { type: "language" });

export const languageName = (tag: string) => names.of(tag) ?? tag;
export const fieldOf = (tag: string, key: string) => `${tag} ${key}`;
const partsOf = (field: string) => field.split(" ") as [tag: string, key: string];

export function wordingQuery(key: string) {
  return queryOptions({
    queryKey: ["wording", key],
    queryFn: () => body(api.GET("/sites/{key}/wording", { params: { path: { key } } })),
  });
}

export function wordingOf(key: string) {
  return editable<Wording, WordingValues>({
    draft: `${key}.wording`,
    source: allOf(wordingQuery(key)),
    read({ fallback, overrides }) {
      const strings = Object.entries(overrides).flatMap(([tag, strings]) =>
        Object.entries(strings).map(([key, text]) => [fieldOf(tag, key), text]),
      );
      return { ...Object.fromEntries(strings), fallback: fallback ?? ENGLISH };
    },
    write: (values) => ({
      fallback: values.fallback === ENGLISH ? null : values.fallback,
      overrides: overridesIn(values),
    }),
    labels(field) {
      const [tag, key] = partsOf(field);
      return field === "fallback" ? "Fallback language" : `${key} in ${languageName(tag)}`;
    },
    show: (field, value) => (field === "fallback" ? languageName(String(value)) : undefined),
    send: (request) => body(api.POST("/sites/{key}/wording/edits", { params: { path: { key } }, ...request })),
  });
}

export function overridesIn({ fallback: _, ...strings }: WordingValues): Languages {
  const languages: Languages = {};
  for (const [field, text] of Object.entries(strings)) {
    const [tag, key] = partsOf(field);
    if (text?.trim()) languages[tag] = { ...languages[tag], [key]: text };
  }
  return languages;
}
