import { EyeOff, LocateFixed, Maximize2, Minimize2 } from "lucide-react";
import { useRef, useState } from "react";
import type { Access } from "../page/access";
import { ItemActions } from "../page/ItemActions";
import { PageKeys } from "../page/PageKeys";
import { Progress } from "../page/Progress";
import { caveatOf } from "../page/results";
import { ActButton } from "../sending/ActButton";
import { useCalls } from "../sending/calls";
import { useVisible } from "../ui/attention";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useInView } from "../ui/inView";
import type { JsonObject } from "../ui/json";
import { Notice } from "../ui/states";
import { useStored } from "../ui/stored";
import { Stage } from "./Stage";
import { post, useCopy } from "./useCopy";
import type { Watching } from "./useWatching";

const STATUSES = { live: "Live", waiting: "Waiting for their page", reconnecting: "Reconnecting" };
const TROUBLES = {
  too_large: "The page that they are on now is too large to copy.",
  failed: "The page that they are on now could not be copied.",
};

interface LiveCopyProps {
  conversation: string;
  access: Access;
  /** Fixed for as long as this is mounted, as a frame's policy is. */
  hosts: string[];
  watching: Watching;
}

/** The visitor's page as they see it. Picking something in it only opens its actions: it calls nothing. */
export function LiveCopy({ conversation, access, hosts, watching }: LiveCopyProps) {
  const run = useCalls(conversation);
  const frame = useRef<HTMLIFrameElement>(null);
  const glass = useRef<HTMLDivElement>(null);
  const [box, inView] = useInView();
  const copy = useCopy(frame, { conversation, hosts, inSight: useVisible() && inView, onEnd: watching.stop });
  const [isLarge, setLarge] = useStored("view-large", false);
  const [last, setLast] = useState<{ name: string; running: boolean }>();
  const { picked, size, status, trouble } = copy;
  const isStale = status !== "live" || trouble !== undefined;
  // A call goes to the tab that the visitor is in, which must be the one that is shown.
  const paused = Boolean(last?.running) || isStale || access.grant !== "here";

  const pickedNow = useRef(picked);
  pickedNow.current = picked;
  function unpick() {
    if (document.activeElement?.closest(".item-actions")) glass.current?.focus();
    post(frame.current, { type: "pick", at: null });
  }

  async function act(name: string, values: JsonObject) {
    setLast({ name, running: true });
    const call = await run(name, values);
    setLast({ name, running: false });
    if (call?.status !== "ok") return;
    post(frame.current, { type: "follow" });
    if (!caveatOf(call) && values.ref === pickedNow.current?.item.ref) unpick();
  }

  return (
    <div className="view" data-large={isLarge} ref={box}>
      <div className="view-tools">
        <span role="status">
          <Badge tone={status === "live" ? "success" : "warning"}>{STATUSES[status]}</Badge>
        </span>
        <span className="hint">{size && `${size.width} × ${size.height}`}</span>
        {copy.elsewhere && (
          <Button small icon={LocateFixed} onClick={() => post(frame.current, { type: "follow" })}>
            Back to what they see
          </Button>
        )}
        <Button
          look="quiet"
          className="view-enlarge"
          icon={isLarge ? Minimize2 : Maximize2}
          aria-label={isLarge ? "Make it smaller" : "Make it larger"}
          onClick={() => setLarge((was) => !was)}
        />
        <Button look="quiet" icon={EyeOff} aria-label="Stop watching" onClick={() => watching.stop()} />
      </div>
      <Stage frame={frame} glass={glass} size={size} isStale={isStale} />
      <div className="view-foot">
        {trouble && <Notice tone="warning">{TROUBLES[trouble]}</Notice>}
        {access.grant === "elsewhere" && access.offered.has("share_page") && (
          <Notice>
            <p>The visitor is in another tab now.</p>
            <ActButton small busy={watching.isAsking} onClick={watching.ask}>
              Ask to see that tab
            </ActButton>
            <Progress conversation={conversation} name="share_page" quiet />
          </Notice>
        )}
        {picked?.isPrivate ? (
          <p className="hint">The site keeps this part private. It cannot be seen or used.</p>
        ) : picked ? (
          <ItemActions
            key={picked.item.ref}
            item={picked.item}
            offered={access.offered}
            paused={paused}
            onCall={act}
            onClose={unpick}
            heading={picked.item.name}
          />
        ) : (
          <p className="hint">Choose something in the copy to point at it or use it. Scroll to look around.</p>
        )}
        <div role="status">{last && <Progress conversation={conversation} name={last.name} />}</div>
        {access.offered.has("press_key") && <PageKeys paused={paused} onPress={(key) => act("press_key", { key })} />}
        {copy.isCookieless === false && (
          <p className="hint">
            Fonts, and pictures and styles from other hosts, are left out, because this browser would fetch them with
            your cookies.
          </p>
        )}
      </div>
    </div>
  );
}
