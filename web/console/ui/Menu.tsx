import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { Button } from "./Button";

interface Item {
  label: string;
  icon?: LucideIcon;
  run: () => void;
}

interface MoreMenuProps {
  label: string;
  items: Item[];
  icon?: LucideIcon;
  className?: string;
}

/** The actions that have no room for buttons of their own. */
export function MoreMenu({ label, items, icon = Ellipsis, className }: MoreMenuProps) {
  return (
    // A modal menu injects a <style>, which the content security policy forbids.
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button look="quiet" icon={icon} aria-label={label} className={className} />
      </Menu.Trigger>
      <Menu.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
        {items.map(({ label, icon: Icon, run }) => (
          <Menu.Item key={label} className="menu-item" onSelect={run}>
            {Icon && <Icon />} {label}
          </Menu.Item>
        ))}
      </Menu.Content>
    </Menu.Root>
  );
}
