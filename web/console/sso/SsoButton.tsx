import "./sso.css";
import { useQuery } from "@tanstack/react-query";
import { LogIn } from "lucide-react";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure } from "../ui/states";
import { ssoNameQuery } from "./queries";
import { here, leaveToSignIn } from "./trip";

/** Stands under a form that takes a password. With no provider, it shows nothing. */
export function SsoButton({ invitation }: { invitation?: string }) {
  const name = useQuery(ssoNameQuery).data;
  const leaving = useSubmit(() => leaveToSignIn({ back: invitation ? "/inbox" : here(), invitation }));
  if (!name) return null;
  return (
    <div className="sso-offer">
      <p className="hint">or</p>
      <Button icon={LogIn} busy={leaving.busy} onClick={() => leaving.submit()}>
        <span className="truncate">Continue with {name}</span>
      </Button>
      <Failure error={leaving.error} />
    </div>
  );
}
