import { type ComponentProps, useEffect, useState } from "react";
import { Button } from "../ui/Button";
import { ONE_PRESS_MS } from "./acts";

interface ActButtonProps extends ComponentProps<typeof Button> {
  /** What a press would send. Once that has changed, the next press is a new one, however soon it comes. */
  subject?: unknown;
  /** Ignores presses, and keeps the focus. */
  paused?: boolean;
}

/** A button that takes a double click, a double tap or a held key as one press, even if its meaning changes meanwhile. */
export function ActButton({ subject, paused, onClick, ...rest }: ActButtonProps) {
  const [pressed, setPressed] = useState<{ subject: unknown }>();
  useEffect(() => {
    if (!pressed) return;
    const timer = setTimeout(() => setPressed(undefined), ONE_PRESS_MS);
    return () => clearTimeout(timer);
  }, [pressed]);
  const ignoring = paused || rest.busy || (pressed !== undefined && pressed.subject === subject);
  return (
    <Button
      {...rest}
      aria-disabled={ignoring || undefined}
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      onClick={(event) => {
        if (ignoring || event.detail > 1) return event.preventDefault();
        setPressed({ subject });
        onClick?.(event);
      }}
    />
  );
}
