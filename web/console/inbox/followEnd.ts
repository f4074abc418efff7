import { useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 48;

/**
 * Keeps a scrolling element at its end as it or its first child changes size, unless the reader has scrolled up.
 * It starts at the descendant that `startAt` selects, if there is one.
 */
export function useFollowEnd(startAt?: string) {
  const scroller = useRef<HTMLElement>(null);
  const [atEnd, setAtEnd] = useState(true);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const start = startAt ? element.querySelector(startAt) : null;
    start?.scrollIntoView({ block: "center" });
    let following = !start;
    let lastTop = element.scrollTop;
    const onScroll = () => {
      const nearEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      // Content may grow between a scroll and its event, so only moving up counts as leaving.
      following = nearEnd || (following && element.scrollTop >= lastTop);
      lastTop = element.scrollTop;
      setAtEnd(following);
    };
    const observer = new ResizeObserver(() => {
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
  }, [startAt]);

  return { scroller, atEnd, scrollToEnd: () => scroller.current?.scrollTo({ top: scroller.current.scrollHeight }) };
}
