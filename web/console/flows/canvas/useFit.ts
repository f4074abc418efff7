import { getViewportForBounds, useReactFlow } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";

// The top leaves room for the tools that float there.
export const FIT = { padding: { top: "64px", bottom: "28px", x: "36px" }, maxZoom: 1 } as const;
const LEGIBLE_ZOOM = 0.55;

/**
 * Brings the flow into view when `key` changes, and when the returned element changes size. If all of it would be too
 * small to read, it is the `selected` node that is kept in view.
 */
export function useFit(key: unknown, selected: string | undefined) {
  const frame = useRef<HTMLDivElement>(null);
  const view = useReactFlow();

  const fit = useEffectEvent(({ clientWidth, clientHeight }: HTMLElement) => {
    if (selected === undefined || !view.getNode(selected)) return view.fitView(FIT);
    const bounds = view.getNodesBounds(view.getNodes());
    const whole = getViewportForBounds(bounds, clientWidth, clientHeight, 0, FIT.maxZoom, FIT.padding);
    if (whole.zoom >= LEGIBLE_ZOOM) return view.fitView(FIT);
    const zoom = Math.max(Math.min(view.getZoom(), FIT.maxZoom), LEGIBLE_ZOOM);
    return view.fitView({ nodes: [{ id: selected }], minZoom: zoom, maxZoom: zoom });
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new observer reports at once, which is the point of `key`
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    let waiting = 0;
    // React Flow learns of the new size in this same frame.
    const observer = new ResizeObserver(() => {
      cancelAnimationFrame(waiting);
      waiting = requestAnimationFrame(() => fit(element));
    });
    observer.observe(element);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(waiting);
    };
  }, [key]);
  return frame;
}
