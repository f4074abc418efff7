import { useMutation } from "@tanstack/react-query";
import { Bell, Check, CircleDot, Coffee, LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { useState } from "react";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { useCommands } from "../commands/commands";
import { useActs } from "../sending/store";
import { switchSession, usePreferences, useSession } from "../session/session";
import { Avatar } from "../ui/Avatar";
import { ConfirmDialog } from "../ui/Dialog";
import { Failure } from "../ui/states";
import { forgetAbout } from "../ui/stored";
import { useTheme } from "../ui/theme";

const THEMES = [
  { value: "system", label: "System theme", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

export function AccountMenu() {
  const { member } = useSession();
  const [theme, setTheme] = useTheme();
  const signOut = useMutation({
    mutationFn: () => body(api.DELETE("/session")),
    onSuccess: () => {
      forgetAbout(member.id);
      return switchSession(null);
    },
  });
  const hasUnsent = useActs().some(({ state }) => state === "unsent" || state === "failed");
  const [asking, setAsking] = useState(false);
  const preferences = usePreferences();
  const setAway = (away: boolean) => preferences.mutate({ away });
  const group = "You";
  useCommands([
    member.away
      ? { group, label: "Set yourself available", icon: CircleDot, run: () => setAway(false) }
      : { group, label: "Set yourself away", icon: Coffee, run: () => setAway(true) },
    ...THEMES.filter(({ value }) => value !== theme).map(
      ({ value, icon }) =>
        ({
          group,
          label: `Use the ${value} theme`,
          icon,
          run: () => setTheme(() => value),
        }) as const,
    ),
  ]);
  return (
    // A modal menu injects a <style>, which the content security policy forbids.
    <Menu.Root modal={false}>
      <div className="rail-account">
        <Menu.Trigger aria-label="Account menu">
          <Avatar name={member.name} online={!member.away} />
        </Menu.Trigger>
        {member.away ? "Away" : "Available"}
      </div>
      <Menu.Content className="menu" side="top" align="start" sideOffset={6} collisionPadding={8}>
        <Menu.Label className="menu-label">
          <strong className="truncate">{member.name}</strong>
          <span className="muted truncate">{member.email}</span>
        </Menu.Label>
        <Menu.Separator className="menu-separator" />
        <Menu.CheckboxItem
          className="menu-item"
          checked={member.away}
          onCheckedChange={setAway}
          onSelect={(event) => event.preventDefault()}
        >
          <Coffee /> Away
          <Menu.ItemIndicator className="menu-check">
            <Check />
          </Menu.ItemIndicator>
        </Menu.CheckboxItem>
        <Menu.Separator className="menu-separator" />
        <Menu.RadioGroup value={theme}>
          {THEMES.map(({ value, label, icon: Icon }) => (
            <Menu.RadioItem key={value} value={value} className="menu-item" onSelect={() => setTheme(() => value)}>
              <Icon /> {label}
              <Menu.ItemIndicator className="menu-check">
                <Check />
              </Menu.ItemIndicator>
            </Menu.RadioItem>
          ))}
        </Menu.RadioGroup>
        <Menu.Separator className="menu-separator" />
        <Menu.Item className="menu-item" asChild>
          <Link href="/settings/account">
            <UserRound /> Your account
          </Link>
        </Menu.Item>
        <Menu.Item className="menu-item" asChild>
          <Link href="/settings/alerts">
            <Bell /> Your alerts
          </Link>
        </Menu.Item>
        <Menu.Item
          className="menu-item"
          onSelect={(event) => {
            if (hasUnsent) return setAsking(true);
            // Stay open, to say so if it fails.
            event.preventDefault();
            signOut.mutate();
          }}
        >
          <LogOut /> Sign out
        </Menu.Item>
        <Failure error={signOut.error ?? preferences.error} />
      </Menu.Content>
      {asking && (
        <ConfirmDialog
          title="Sign out?"
          submit="Sign out"
          action={() => signOut.mutateAsync()}
          onClose={() => setAsking(false)}
        >
          Something that you sent has not gone through yet. If you sign out, it is discarded.
        </ConfirmDialog>
      )}
    </Menu.Root>
  );
}
