import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  look?: "primary" | "quiet" | "destructive";
  small?: boolean;
  icon?: LucideIcon;
  /** Ignores presses but, unlike `disabled`, keeps the focus. */
  busy?: boolean;
}

/** With no children it shows its icon alone, and needs an `aria-label`. */
export function Button({ look, small, icon: Icon, busy, className, onClick, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={["button", look, small && "small", !children && "icon", className].filter(Boolean).join(" ")}
      title={rest["aria-label"]}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
