import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useInstall } from "../install/installing";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { CheckField } from "../ui/Form";
import { Failure, Notice } from "../ui/states";
import type { Permission } from "./permission";
import { type Level, useDeviceLevel } from "./push";
import { chime, useSound } from "./signals";

const OBSTACLES: Partial<Record<Permission, ReactNode>> = {
  denied: "Notifications from Pagehand are blocked. Allow them in this browser's or this device's settings.",
  insecure: "Browsers show notifications only over HTTPS. Open the console at its https:// address.",
  unsupported: "This browser cannot show notifications. A private window often cannot.",
  "needs-home-screen": (
    <>
      An iPhone or iPad shows notifications only from its Home Screen.
      <ol className="alerts-steps">
        <li>
          Press <strong>Share</strong>, then <strong>Add to Home Screen</strong>.
        </li>
        <li>Open Pagehand from there, and sign in.</li>
        <li>
          Press <strong>Turn on notifications</strong> in the inbox.
        </li>
      </ol>
    </>
  ),
};

export function ThisDevice() {
  const [sound, setSound] = useSound();
  const device = useDeviceLevel();
  const install = useInstall();
  const [wanted, setWanted] = useState<Level>();
  const level = wanted ?? device.level;
  const obstacle = OBSTACLES[device.permission];

  async function choose(level: Level) {
    if (device.busy) return;
    setWanted(level);
    await device.submit(level);
    setWanted(undefined);
  }

  return (
    <Section
      title="Alerts on this device"
      lead="How this browser tells you, unless you are looking at that conversation."
    >
      <CheckField
        label="Play a sound"
        hint="While the console is open. Otherwise your device's own settings decide."
        checked={sound}
        onChange={({ target: { checked } }) => {
          setSound(() => checked);
          if (checked) chime();
        }}
      />
      {obstacle ? (
        <Notice>{obstacle}</Notice>
      ) : (
        <>
          <CheckField
            label="Show notifications"
            hint="While the console is open, and you are in another tab or program."
            checked={level !== "off"}
            onChange={({ target }) => choose(target.checked ? "open" : "off")}
          />
          {device.canPush && (
            <CheckField
              label="Notify me while the console is closed"
              hint="Alerts travel through this browser's push service, which cannot read them."
              checked={level === "always"}
              onChange={({ target }) => choose(target.checked ? "always" : "open")}
            />
          )}
          <Failure error={device.error} />
        </>
      )}
      {install && (
        <div className="alerts-install">
          <p className="hint">As an app, the console has its own window, and an icon that counts what waits.</p>
          <Button icon={Download} onClick={install}>
            Install Pagehand
          </Button>
        </div>
      )}
    </Section>
  );
}
