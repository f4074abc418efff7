import { Bell, X } from "lucide-react";
import { Button } from "../ui/Button";
import { useDesktopNotifications } from "./signals";

/** A browser asks for the permission only after a click, so the inbox offers one until it is answered. */
export function NotificationOffer() {
  const { undecided, turn } = useDesktopNotifications();
  return (
    undecided && (
      <div className="conversations-offer wide-only">
        <Button look="quiet" small icon={Bell} onClick={() => turn(true)}>
          Turn on desktop notifications
        </Button>
        <Button look="quiet" small icon={X} aria-label="No desktop notifications" onClick={() => turn(false)} />
      </div>
    )
  );
}
