import type { LucideIcon } from "lucide-react";
import type { CSSProperties } from "react";

/** Decoration only: the name always stands beside it. */
export function Avatar({ name, icon: Icon, online }: { name: string; icon?: LucideIcon; online?: boolean }) {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0) * 137) % 360, 0);
  const initials = name
    .match(/(?<![\p{L}\p{N}])[\p{L}\p{N}]/gu)
    ?.slice(0, 2)
    .join("");
  return (
    <span
      className="avatar"
      style={{ "--hue": hue } as CSSProperties}
      data-online={online}
      data-initials={Icon ? undefined : initials?.toUpperCase()}
      aria-hidden
    >
      {Icon && <Icon />}
    </span>
  );
}
