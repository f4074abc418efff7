import { type QueryKey, type UseQueryOptions, useQuery } from "@tanstack/react-query";
import { cache, refresh } from "../api/cache";
import { isRefusal } from "../api/client";

/** Where the console keeps what the server has saved. That is null once it has been deleted. */
export interface Source<Saved> {
  useSaved(): { data: Saved | null | undefined; error: Error | null; refetch: () => unknown };
  current(): Saved | null;
  readAgain(): Promise<unknown>;
  /** Takes the answer to a save. */
  store(saved: Saved): void;
}

type Query<Data, Key extends QueryKey> = UseQueryOptions<Data, Error, Data, Key>;

/** For a part of what a query reads. */
export function partOf<Data, Key extends QueryKey, Saved>(
  query: Query<Data, Key>,
  pick: (data: Data) => Saved | undefined,
  put: (data: Data, saved: Saved) => Data,
): Source<Saved> {
  const queryKey: QueryKey = query.queryKey;
  const dropOlderReads = () => cache.cancelQueries({ queryKey, exact: true });
  return {
    useSaved() {
      const { data, error, refetch } = useQuery(query);
      if (isRefusal(error) && error.status === 404) return { data: null, error: null, refetch };
      return { data: data === undefined ? undefined : (pick(data) ?? null), error, refetch };
    },
    current() {
      const data = cache.getQueryData<Data>(queryKey);
      return data === undefined ? null : (pick(data) ?? null);
    },
    readAgain: () => dropOlderReads().then(() => cache.fetchQuery({ ...query, staleTime: 0 })),
    store(saved) {
      dropOlderReads();
      cache.setQueryData<Data>(queryKey, (data) => data && put(data, saved));
      refresh(queryKey);
    },
  };
}

export function allOf<Data, Key extends QueryKey>(query: Query<Data, Key>): Source<Data> {
  return partOf(
    query,
    (data) => data,
    (_, saved) => saved,
  );
}

export function itemOf<Item, Key extends QueryKey>(query: Query<Item[], Key>, is: (item: Item) => boolean) {
  return partOf<Item[], Key, Item>(
    query,
    (items) => items.find(is),
    (items, saved) => items.map((item) => (is(item) ? saved : item)),
  );
}
