import { useEffect } from "react";

const title = { page: "Pagehand", count: 0 };

function show(change: Partial<typeof title>) {
  const { page, count } = Object.assign(title, change);
  document.title = count > 0 ? `(${count}) ${page}` : page;
}

export function useTitle(page: string) {
  useEffect(() => show({ page: page.includes("Pagehand") ? page : `${page} · Pagehand` }), [page]);
}

/** Puts a number before whichever title the page has. */
export function useTitleCount(count: number) {
  useEffect(() => {
    show({ count });
    return () => show({ count: 0 });
  }, [count]);
}
