import { type KeyboardEvent, type PointerEvent, type RefObject, useEffect, useRef } from "react";
import type { Size, Spot, ToPlayer } from "../../shared/player";
import { post } from "./useCopy";

/** A finger that moves further than this scrolls, and picks nothing. */
const TAP_PIXELS = 6;
const LINE_PIXELS = 24;
/** In lines, across and down. */
const KEYS = new Map<string, [number, number]>([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
  ["PageUp", [0, -8]],
  ["PageDown", [0, 8]],
]);

interface StageProps {
  frame: RefObject<HTMLIFrameElement | null>;
  glass: RefObject<HTMLDivElement | null>;
  /** The visitor's window. */
  size: Size | undefined;
  isStale: boolean;
}

/** The frame, under a sheet of glass. The copy gets no pointer, key or focus, so nothing in it can be set off. */
export function Stage({ frame, glass, size, isStale }: StageProps) {
  const press = useRef<{ at: Spot; isDrag: boolean }>(undefined);
  const tell = (message: ToPlayer) => post(frame.current, message);
  const spotOf = ({ nativeEvent }: PointerEvent): Spot => ({ x: nativeEvent.offsetX, y: nativeEvent.offsetY });

  useEffect(() => {
    // React's own listener is passive, so the sidebar would scroll too.
    const element = glass.current;
    function turn(event: WheelEvent) {
      if (event.ctrlKey) return;
      event.preventDefault();
      const by = { x: event.deltaX / 2, y: event.deltaY / 2 };
      post(frame.current, { type: "look", at: { x: event.offsetX, y: event.offsetY }, by });
    }
    element?.addEventListener("wheel", turn, { passive: false });
    return () => element?.removeEventListener("wheel", turn);
  }, [frame, glass]);

  function move(event: PointerEvent) {
    const [at, from] = [spotOf(event), event.buttons ? press.current : undefined];
    if (!from) return tell({ type: "hover", at });
    const by = { x: from.at.x - at.x, y: from.at.y - at.y };
    if (!from.isDrag && Math.hypot(by.x, by.y) < TAP_PIXELS) return;
    press.current = { at, isDrag: true };
    tell({ type: "look", at, by });
  }

  function scrollByKey(event: KeyboardEvent<HTMLElement>) {
    const lines = KEYS.get(event.key);
    if (!lines) return;
    event.preventDefault();
    const at = { x: event.currentTarget.clientWidth / 2, y: event.currentTarget.clientHeight / 2 };
    tell({ type: "look", at, by: { x: lines[0] * LINE_PIXELS, y: lines[1] * LINE_PIXELS } });
  }

  const { width, height } = size ?? { width: 1280, height: 800 };
  return (
    <div
      className="view-stage"
      data-stale={isStale}
      style={{ "--shape": width / height, "--widest": `${width}px` } as object}
    >
      {/* `credentialless` gives it an empty jar of cookies. */}
      <iframe
        ref={frame}
        src="/player.html"
        title="The visitor's page"
        tabIndex={-1}
        aria-hidden
        {...{ credentialless: true }}
      />
      {/* biome-ignore lint/a11y/useSemanticElements: it is no form's group */}
      <div
        ref={glass}
        role="group"
        aria-label="Live copy of their page"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        onKeyDown={scrollByKey}
        onPointerDown={(event) => {
          press.current = { at: spotOf(event), isDrag: false };
        }}
        onPointerMove={move}
        onPointerLeave={() => tell({ type: "hover", at: null })}
        onClick={() => press.current?.isDrag === false && !isStale && tell({ type: "pick", at: press.current.at })}
      />
    </div>
  );
}
