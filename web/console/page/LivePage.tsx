import { RefreshCw } from "lucide-react";
import { useDeferredValue, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Entry, entriesOf } from "../../shared/outline";
import { ActButton } from "../sending/ActButton";
import { useCalls } from "../sending/calls";
import { Badge } from "../ui/Badge";
import type { JsonObject } from "../ui/json";
import { type Access, readsWithoutAsking } from "./access";
import { arrange, linesOf } from "./blocks";
import { ItemActions } from "./ItemActions";
import { Miniature, PickingContext } from "./Miniature";
import { PageKeys } from "./PageKeys";
import { Progress } from "./Progress";
import { caveatOf } from "./results";
import { MOST_RESULTS, type Reading, type useReading } from "./useReading";
import { withWordsAsItems } from "./words";

interface LivePageProps {
  conversation: string;
  access: Access;
  reader: ReturnType<typeof useReading>;
  reading: Reading;
}

/** The miniature of a page that the member may use. Picking an item only opens its actions: it calls nothing. */
export function LivePage({ conversation, access, reader, reading }: LivePageProps) {
  const run = useCalls(conversation);
  const [filter, setFilter] = useState("");
  const [picked, setPicked] = useState<string>();
  const [last, setLast] = useState<{ name: string; ref: string | undefined; running: boolean }>();
  const scroller = useRef<HTMLDivElement>(null);
  const wanted = useDeferredValue(filter);
  const canPoint = access.offered.has("scroll_to");
  const lines = useMemo(() => {
    const read = reading.outlines.flatMap(linesOf);
    return canPoint ? withWordsAsItems(read) : read;
  }, [reading, canPoint]);
  const drawn = useMemo(() => arrange(lines, { filter: wanted }), [lines, wanted]);
  const entries = useMemo(() => entriesOf(lines), [lines]);
  const paused = Boolean(last?.running) || !readsWithoutAsking(access);
  const lastIsAtItem = picked !== undefined && picked === last?.ref && entries.some(({ ref }) => ref === picked);

  // What opens over a page comes first in its outline.
  const front = entries.find(({ role }, index) => index === 0 && /dialog|menu|listbox/.test(role))?.ref;
  // biome-ignore lint/correctness/useExhaustiveDependencies: these two are when to go back to the top
  useLayoutEffect(() => void scroller.current?.scrollTo({ top: 0 }), [front, reading.place]);

  // A read can take away the item that has the focus.
  const hadFocus = useRef(false);
  useLayoutEffect(() => {
    if (hadFocus.current && document.activeElement === document.body) scroller.current?.focus({ preventScroll: true });
  });

  function close(ref: string | undefined) {
    const item = scroller.current?.querySelector<HTMLElement>(`[data-ref="${CSS.escape(ref ?? "")}"]`);
    if (item?.ariaExpanded === "true" && document.activeElement?.closest(".item-actions")) item.focus();
    setPicked((now) => (now === ref ? undefined : now));
  }

  async function act(name: string, values: JsonObject, ref?: string) {
    setLast({ name, ref, running: true });
    const call = await run(name, values);
    setLast({ name, ref, running: false });
    if (call?.status === "ok" && !caveatOf(call) && !values.direction) close(ref);
    if (call && call.status !== "refused") reader.readAfterAction();
  }

  const progress = last && <Progress conversation={conversation} name={last.name} />;
  const actionsFor = (item: Entry) => (
    <ItemActions
      item={item}
      offered={access.offered}
      paused={paused}
      onCall={(name, values) => act(name, values, item.ref)}
      onClose={() => close(item.ref)}
    >
      <div role="status">{lastIsAtItem && progress}</div>
    </ItemActions>
  );

  return (
    <>
      <div className="their-page-tools">
        <input
          className="input"
          type="search"
          aria-label="Filter their page"
          placeholder="Filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <Badge tone="success">Allowed</Badge>
        <ActButton look="quiet" icon={RefreshCw} aria-label="Read again" busy={reader.busy} onClick={reader.read} />
      </div>
      {/* biome-ignore lint/a11y/useSemanticElements: it is no form's group */}
      <div
        ref={scroller}
        className="their-page-scroll"
        role="group"
        aria-label="Their page in miniature"
        aria-busy={reader.busy || Boolean(last?.running)}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        onFocus={() => {
          hadFocus.current = true;
        }}
        onBlur={({ target }) => {
          // Chromium also says this of an element that is being removed.
          queueMicrotask(() => {
            if (target.isConnected) hadFocus.current = scroller.current?.contains(document.activeElement) ?? false;
          });
        }}
      >
        <PickingContext value={{ picked, pick: setPicked, actionsFor }}>
          <Miniature {...drawn} />
        </PickingContext>
        {drawn.blocks.length === 0 && (
          <p className="hint">{wanted ? "Nothing read so far matches." : "The page shows nothing."}</p>
        )}
        {drawn.cut && <p className="hint">Use the filter to find something in it.</p>}
        {reading.next && reading.outlines.length < MOST_RESULTS && (
          <ActButton small busy={reader.busy} subject={reading.next} onClick={reader.readMore}>
            Read more
          </ActButton>
        )}
        {reading.next && reading.outlines.length >= MOST_RESULTS && (
          <p className="hint">The page goes on, but this view stops here.</p>
        )}
      </div>
      <div className="their-page-foot">
        <div role="status">
          {!lastIsAtItem && progress}
          <Progress conversation={conversation} name="read_page" quiet />
          {reader.isOfAnotherPage && !reader.busy && (
            <p className="their-page-step">The visitor has moved to another page or tab. Read again to see it.</p>
          )}
        </div>
        {access.offered.has("press_key") && <PageKeys paused={paused} onPress={(key) => act("press_key", { key })} />}
      </div>
    </>
  );
}
