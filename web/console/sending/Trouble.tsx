import "./sending.css";
import { CircleAlert, LoaderCircle } from "lucide-react";
import { type ReactNode, useEffect, useSyncExternalStore } from "react";
import { Button } from "../ui/Button";
import { useInView } from "../ui/inView";
import { ActButton } from "./ActButton";
import { type Act, isMessage } from "./act";
import { canRetry, retry } from "./acts";
import { withdraw } from "./sender";
import { explanation, headline } from "./words";

/** The acts whose trouble is on the screen where it belongs, once for each place. */
let inSight: string[] = [];
const listeners = new Set<() => void>();

function setInSight(ids: string[]) {
  inSight = ids;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useInSight = () => useSyncExternalStore(subscribe, () => inSight);

/** Shows a troubled act where it was made. While this is out of view, `Sending` shows it above the page. */
export function Trouble({ act, children }: { act: Act; children?: ReactNode }) {
  const [ref, inView] = useInView();
  useEffect(() => {
    if (!inView) return;
    setInSight([...inSight, act.id]);
    return () => setInSight(inSight.toSpliced(inSight.indexOf(act.id), 1));
  }, [inView, act.id]);
  return (
    <div ref={ref}>
      <TroubleView act={act}>{children}</TroubleView>
    </div>
  );
}

interface ViewProps {
  act: Act;
  /** It and the others of its batch that have the same trouble. The buttons are for them all. */
  alike?: Act[];
  where?: ReactNode;
  children?: ReactNode;
}

/** A message cannot be dismissed here, since its text would be lost. */
export function TroubleView({ act, alike = [act], where, children }: ViewProps) {
  const trying = act.state === "unsent";
  return (
    <div className="trouble" data-tone={trying ? "warning" : "danger"}>
      {trying ? <LoaderCircle className="spin" /> : <CircleAlert />}
      <p role="alert">
        <strong>{headline(act)}.</strong> {explanation(act)} {where}
      </p>
      <div className="trouble-actions">
        {canRetry(act) && (
          <ActButton small onClick={() => alike.forEach(retry)}>
            Retry
          </ActButton>
        )}
        {children}
        {!isMessage(act) && (
          <Button small onClick={() => alike.forEach(withdraw)}>
            {trying ? "Stop trying" : "Dismiss"}
          </Button>
        )}
      </div>
    </div>
  );
}
