import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, body } from "../api/client";
import { Doorway } from "../session/Doorway";
import { switchSession, useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Failure } from "../ui/states";
import { forgetAbout } from "../ui/stored";
import { refreshTotp } from "./queries";
import { RecoveryCodes } from "./RecoveryCodes";
import { SetUp } from "./SetUp";

/** Stands in for the console until the member has the second factor that their team requires. */
export function TotpGate({ children }: { children: ReactNode }) {
  const { member, must_set_up_totp } = useSession();
  const [codes, setCodes] = useState<string[]>();
  const signOut = useMutation({
    mutationFn: () => body(api.DELETE("/session")),
    onSuccess: () => {
      forgetAbout(member.id);
      return switchSession(null);
    },
  });

  if (codes) {
    return (
      <Doorway title="Save your recovery codes" lead="Your second factor is on.">
        <RecoveryCodes codes={codes} onDone={() => refreshTotp().then(() => setCodes(undefined))} />
      </Doorway>
    );
  }
  if (!must_set_up_totp) return children;
  return (
    <Doorway title="Set up a second factor" lead={`Your team requires one. You are signed in as ${member.email}.`}>
      <SetUp withCode={false} onConfirmed={setCodes} />
      <Failure error={signOut.error} />
      <p className="doorway-links">
        <Button look="quiet" busy={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      </p>
    </Doorway>
  );
}
