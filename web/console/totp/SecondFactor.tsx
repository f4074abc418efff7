import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import type { TotpProof } from "../api/types";
import { Section } from "../settings/parts";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Loaded, Notice } from "../ui/states";
import { ProofForm } from "./ProofForm";
import { refreshTotp, totpQuery } from "./queries";
import { RecoveryCodes } from "./RecoveryCodes";
import { SetUp } from "./SetUp";

const FEW_CODES = 3;

/** The member's own, on their account's page. */
export function SecondFactor() {
  const query = useQuery(totpQuery);
  const [open, setOpen] = useState<"set up" | "move" | "renew" | "turn off" | { codes: string[] }>();
  const close = () => setOpen(undefined);

  function show(codes: string[]) {
    setOpen({ codes });
    refreshTotp();
  }

  async function renew(proof: TotpProof) {
    show((await body(api.POST("/session/totp/recovery-codes", { body: proof }))).recovery_codes);
  }

  async function turnOff(proof: TotpProof) {
    await body(api.POST("/session/totp/remove", { body: proof }));
    await refreshTotp();
    close();
  }

  return (
    <Section
      title="Second factor"
      lead="With one, signing in also takes a code from an app on your phone, so a stolen password is not enough."
    >
      <Loaded query={query}>
        {({ enabled, required, recovery_codes_left: left }) =>
          enabled ? (
            <>
              <p>
                <Badge tone="success">On</Badge>{" "}
                {left === 1 ? "1 recovery code is" : `${left || "No"} recovery codes are`} left.
                {required && " Your team requires a second factor."}
              </p>
              {left <= FEW_CODES && (
                <Notice tone="warning">Make new recovery codes, or move to another app if you have lost yours.</Notice>
              )}
              <div className="settings-wrap">
                <Button onClick={() => setOpen("renew")}>Make new recovery codes</Button>
                <Button onClick={() => setOpen("move")}>Move to another app</Button>
                {!required && <Button onClick={() => setOpen("turn off")}>Turn off</Button>}
              </div>
            </>
          ) : (
            <div className="settings-wrap">
              <Button look="primary" onClick={() => setOpen("set up")}>
                Set up a second factor
              </Button>
            </div>
          )
        }
      </Loaded>
      {(open === "set up" || open === "move") && (
        <Dialog title={open === "move" ? "Move to another app" : "Set up a second factor"} onClose={close}>
          <SetUp withCode={Boolean(query.data?.recovery_codes_left)} onConfirmed={show} onCancel={close} />
        </Dialog>
      )}
      {open === "renew" && (
        <Dialog title="Make new recovery codes" onClose={close}>
          <ProofForm action={renew} submit="Make new codes" withCode onCancel={close}>
            <p className="muted">Those that you have now stop working.</p>
          </ProofForm>
        </Dialog>
      )}
      {open === "turn off" && (
        <Dialog title="Turn off your second factor?" onClose={close}>
          <ProofForm action={turnOff} submit="Turn off" destructive withCode onCancel={close}>
            <p className="muted">Signing in will take no code. You are signed out everywhere else.</p>
          </ProofForm>
        </Dialog>
      )}
      {typeof open === "object" && (
        <Dialog title="Save your recovery codes" onClose={close}>
          <RecoveryCodes codes={open.codes} onDone={close} />
        </Dialog>
      )}
    </Section>
  );
}
