import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, body, readAll } from "../api/client";

export const TAG_CHARS = 50;

/** Those of one site, or of all the member's, by name. */
export function tagsQuery(site: string | undefined) {
  return queryOptions({
    queryKey: ["tags", site],
    queryFn: async () => {
      const tags = await readAll((query) => body(api.GET("/tags", { params: { query: { ...query, site } } })));
      return tags.toSorted((a, b) => a.name.localeCompare(b.name));
    },
    meta: { follows: ["tags"], urgent: true },
  });
}

export const tidy = (name: string) => name.trim().replace(/\s+/g, " ").normalize();

/** A name as the server compares it. */
export const fold = (name: string) => tidy(name.toLowerCase());

/** Each name once, as it is first spelt. Two sites may have the same. */
export function distinct(names: string[]): string[] {
  return [...Map.groupBy(names, fold).values()].flatMap((spellings) => spellings.slice(0, 1));
}

/** With `chosen` among them, since a filter can outlive its tag. */
export function useTagNames(site: string | undefined, chosen?: string): string[] {
  const names = distinct(useQuery(tagsQuery(site)).data?.map(({ name }) => name) ?? []);
  if (!chosen) return names;
  const place = names.findIndex((name) => fold(name) === fold(chosen));
  return place < 0 ? [...names, chosen] : names.with(place, chosen);
}
