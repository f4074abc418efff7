import { Download } from "lucide-react";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Notice } from "../ui/states";

export function RecoveryCodes({ codes, onDone }: { codes: string[]; onDone: () => void }) {
  const { member, public_url } = useSession();

  function download() {
    const lines = [`Recovery codes of ${member.email} at ${public_url}. Each works once.`, "", ...codes, ""];
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(lines.join("\n"))}`;
    Object.assign(document.createElement("a"), { href, download: "pagehand-recovery-codes.txt" }).click();
  }

  return (
    <div className="form">
      <p className="muted">If you lose your phone, each of these signs you in once, in place of the app's code.</p>
      <Copyable label="Recovery codes" text={codes.join("\n")} />
      <Notice tone="warning">Keep them somewhere other than your phone. They are not shown again.</Notice>
      <div className="form-actions">
        <Button icon={Download} onClick={download}>
          Download
        </Button>
        <Button look="primary" onClick={onDone}>
          I have saved them
        </Button>
      </div>
    </div>
  );
}
