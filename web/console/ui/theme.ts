import { useLayoutEffect } from "react";
import { useStored } from "./stored";

export function useTheme() {
  return useStored<"system" | "light" | "dark">("theme", "system");
}

export function useAppliedTheme() {
  const [theme] = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
}
