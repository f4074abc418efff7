import { useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 48;
const DECISION = "[data-deciding]";

/**
 * Keeps a scrolling element at its end as it or its first child changes size, unless the reader has scrolled up.
 * It starts at the descendant that `startAt` selects, if there is one, and goes there again for each new `visit`.
 */
export function useFollowEnd(startAt?: string, visit?: unknown) {
  const scroller = useRef<HTMLElement>(null);
  const [atEnd, setAtEnd] = useState(true);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new visit is a reason to start again
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const start = startAt ? element.querySelector(startAt) : null;
    (start?.querySelector(DECISION) ?? start)?.scrollIntoView({ block: "center" });
    let following = !start;
    let lastTop = element.scrollTop;
    const isNearEnd = () => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
    const onScroll = () => {
      // Content may grow between a scroll and its event, so only moving up counts as leaving.
      following = isNearEnd() || (following && element.scrollTop >= lastTop);
      lastTop = element.scrollTop;
      setAtEnd(following);
    };
    const observer = new ResizeObserver(() => {
      // Nothing may move under a pointer that is about to approve. A finger leaves `:hover` behind, and does not count.
      if (following && matchMedia("(hover: hover)").matches && element.querySelector(`.call:hover ${DECISION}`)) {
        following = isNearEnd();
        return setAtEnd(following);
      }
      if (!following) return;
      element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
    });
    if (start) onScroll();
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [startAt, visit]);

  return { scroller, atEnd, scrollToEnd: () => scroller.current?.scrollTo({ top: scroller.current.scrollHeight }) };
}
