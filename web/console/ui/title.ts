import { useEffect } from "react";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = title.includes("Pagehand") ? title : `${title} · Pagehand`;
  }, [title]);
}
