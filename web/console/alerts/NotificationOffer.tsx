import "./alerts.css";
import { Bell, X } from "lucide-react";
import { Link } from "wouter";
import { Button } from "../ui/Button";
import { Failure } from "../ui/states";
import { useDeviceLevel } from "./push";

/** A browser asks for the permission only after a press, so the inbox offers one until it is answered. */
export function NotificationOffer() {
  const { undecided, possible, permission, submit, busy, error, decline } = useDeviceLevel();
  const needsHomeScreen = permission === "needs-home-screen";
  if (!undecided || !(possible || needsHomeScreen || error)) return null;
  return (
    <div className="alerts-offer">
      <Failure error={error} />
      {needsHomeScreen ? (
        <Link className="button quiet small" href="/settings/alerts">
          <Bell /> Get alerts on this device
        </Link>
      ) : (
        <Button look="quiet" small icon={Bell} busy={busy} onClick={() => submit("always")}>
          Turn on notifications
        </Button>
      )}
      <Button look="quiet" small icon={X} aria-label="Do not offer notifications again" onClick={decline} />
    </div>
  );
}
