import "./parts.css";
import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Prose } from "./Prose";

interface AdviceProps {
  tone?: "danger" | "warning";
  message: string;
  fix?: string;
  /** Buttons and links that lead to the fix. */
  children?: ReactNode;
}

/** One thing that is wrong, as an item of a `ul.advice`. */
export function Advice({ tone = "warning", message, fix, children }: AdviceProps) {
  const Icon = tone === "danger" ? CircleAlert : TriangleAlert;
  return (
    <li data-tone={tone}>
      <Icon role="img" aria-hidden={false} aria-label={tone === "danger" ? "Problem" : "Warning"} />
      <div>
        <p>
          <Prose text={message} />
        </p>
        {fix && (
          <p className="muted">
            <Prose text={fix} />
          </p>
        )}
      </div>
      <div className="advice-actions">{children}</div>
    </li>
  );
}
