import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import { useSession } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure, Notice } from "../ui/states";
import { Time } from "../ui/time";
import type { Device } from "./queries";
import { removeDevice, turnPushOff } from "./subscription";

export function Devices({ devices }: { devices: Device[] }) {
  return (
    <ul className="alerts-devices">
      {devices.map((device) => (
        <DeviceRow key={device.id} device={device} />
      ))}
    </ul>
  );
}

function DeviceRow({ device: { id, name, current, created_at, sent_at, error } }: { device: Device }) {
  const { member } = useSession();
  const test = useSubmit(async () => {
    const outcome = await body(api.POST("/alerts/devices/{id}/test", { params: { path: { id } } }));
    await refresh(["alerts"]);
    if (!outcome.delivered) throw new Error(outcome.error ?? "The push service did not take the test.");
  });
  const remove = useSubmit(async () => {
    await (current ? turnPushOff(member.id) : removeDevice(id));
    await refresh(["alerts"]);
  });
  const failure = remove.error ?? test.error;
  return (
    <li className="alerts-devices">
      <div className="settings-row">
        <div>
          <strong>
            {name} {current && <Badge tone="accent">This device</Badge>}
          </strong>
          <span className="muted">
            {sent_at ? "Last alert" : "Added"} <Time at={sent_at ?? created_at} format="plan" />
          </span>
        </div>
        <Button small busy={test.busy} aria-label={`Test ${name}`} onClick={() => test.submit()}>
          Test
        </Button>
        <Button small busy={remove.busy} aria-label={`Remove ${name}`} onClick={() => remove.submit()}>
          Remove
        </Button>
      </div>
      <Failure error={failure} />
      {error && !failure && <Notice tone="warning">The last alert did not get through. {error}</Notice>}
      {test.succeeded && (
        <p className="hint" role="status">
          The test is on its way. If nothing shows, check that device's Do Not Disturb and notification settings.
        </p>
      )}
    </li>
  );
}
