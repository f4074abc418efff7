import { type LucideIcon, RefreshCw, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button } from "../ui/Button";

interface CardProps {
  title: string;
  icon: LucideIcon;
  /** The label of the button that asks again. */
  again: string;
  /** The conversation has moved on since it was asked for. */
  isOld: boolean;
  request: { answer: unknown; busy: boolean; problem?: string; ask: () => void; dismiss: () => void };
  children: ReactNode;
}

/** One of the model's answers, from the request to its dismissal. */
export function Card({ title, icon: Icon, again, isOld, request, children }: CardProps) {
  const { answer, busy, problem, ask, dismiss } = request;
  const header = useRef<HTMLElement>(null);
  // The other card may fill the room.
  useEffect(() => {
    if (busy) header.current?.scrollIntoView({ block: "nearest" });
  }, [busy]);
  if (!answer && !busy && !problem) return null;
  function state() {
    if (busy) return "Asking the model…";
    if (!answer) return "";
    return isOld ? "The conversation has moved on." : "By the AI, for you to check.";
  }
  return (
    <section className="suggestion" aria-label={title}>
      <header ref={header}>
        <Icon />
        <h2>{title}</h2>
        <p className="hint truncate" role="status">
          {state()}
        </p>
        <Button look="quiet" small icon={RefreshCw} busy={busy} aria-label={again} onClick={ask}>
          {(isOld || problem) && !busy && <span className="wide-only">{again}</span>}
        </Button>
        <Button look="quiet" small icon={X} aria-label={`Dismiss the ${title.toLowerCase()}`} onClick={dismiss} />
      </header>
      {problem && (
        <p className="suggestion-problem" role="alert">
          {problem}
        </p>
      )}
      {!busy && children}
    </section>
  );
}
