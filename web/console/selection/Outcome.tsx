import "./selection.css";
import { LoaderCircle, Undo2, X } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useCommands } from "../commands/commands";
import { ActButton } from "../sending/ActButton";
import { UNDO_WITHIN_MS } from "../sending/act";
import { undoing, useBatch } from "../sending/batches";
import { useActs } from "../sending/store";
import { Button } from "../ui/Button";

/** How the latest batch fares, with the way to take it back. Its failures show above the page, as any act's do. */
export function Outcome() {
  const { acts, sendBatch, dismiss } = useBatch();
  const { at, verb } = acts[0]?.batch ?? {};
  const done = acts.filter(({ state }) => state === "done").length;
  const isSending = acts.some(({ state }) => state === "unsent");
  const back = isSending ? [] : undoing(acts);
  const undo = () => sendBatch("Undid that in", back);
  useCommands([
    back.length > 0 && {
      group: "Selected conversations",
      label: "Undo what was done to the selected",
      icon: Undo2,
      keys: "Z",
      run: undo,
    },
  ]);

  // Z then means that one.
  const hasResolvedSince = useActs().some(
    ({ batch, deed, pressedAt }) => !batch && deed.kind === "resolve" && at !== undefined && pressedAt > at,
  );
  const lapse = useEffectEvent(dismiss);
  useEffect(() => {
    if (!at) return;
    const timer = setTimeout(lapse, hasResolvedSince ? 0 : at + UNDO_WITHIN_MS - Date.now());
    return () => clearTimeout(timer);
  }, [at, hasResolvedSince]);

  if (done === 0 && !isSending) return null;
  const count = done < acts.length ? `${done} of ${acts.length}` : done;
  return (
    <section className="selection-outcome" aria-label="What was done to the selected">
      {isSending && <LoaderCircle className="spin" />}
      <p role="status" aria-busy={isSending}>
        {`${verb} ${count} conversation${acts.length > 1 ? "s" : ""}`}
      </p>
      {back.length > 0 && (
        <ActButton small onClick={undo}>
          Undo
        </ActButton>
      )}
      {!isSending && <Button look="quiet" icon={X} aria-label="Hide this" onClick={dismiss} />}
    </section>
  );
}
