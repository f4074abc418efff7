import { useCallback, useState } from "react";

/** Whether any of an element is on the screen: neither scrolled away, nor in a pane that is hidden. */
export function useInView() {
  const [inView, setInView] = useState(false);
  const ref = useCallback((element: Element | null) => {
    if (!element) return;
    const observer = new IntersectionObserver((changes) => setInView(changes.at(-1)?.isIntersecting ?? false));
    observer.observe(element);
    return () => {
      observer.disconnect();
      setInView(false);
    };
  }, []);
  return [ref, inView] as const;
}
