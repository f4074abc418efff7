import { useEffect, useRef, useState } from "react";

/** Longer than it takes to notice a change and stop a finger. */
const STEADY_AFTER_MS = 700;
const LOOK_EVERY_MS = 100;

/** Whether an element has been in its place for a moment. A press that comes sooner was meant for what was there before. */
export function useSteady<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const last = useRef({ place: Number.NaN, since: 0 });
  const [steady, setSteady] = useState(false);
  const [isSteadyNow] = useState(() => () => {
    const place = placeOf(ref.current);
    if (!(Math.abs(place - last.current.place) < 8)) last.current = { place, since: performance.now() };
    const isSteady = performance.now() - last.current.since >= STEADY_AFTER_MS;
    setSteady(isSteady);
    return isSteady;
  });
  useEffect(() => {
    isSteadyNow();
    const timer = setInterval(isSteadyNow, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, [isSteadyNow]);
  return { ref, steady, isSteadyNow };
}

/** Scrolling does not count, since that is the member's own doing. */
function placeOf(element: HTMLElement | null): number {
  let top = element?.getBoundingClientRect().top ?? Number.NaN;
  for (let around = element?.parentElement; around; around = around.parentElement) top += around.scrollTop;
  return top;
}
