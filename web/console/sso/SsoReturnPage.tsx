import { useEffect, useEffectEvent, useState } from "react";
import { Link, useLocation } from "wouter";
import { api, body } from "../api/client";
import { useCodeStep } from "../session/CodeStep";
import { Doorway } from "../session/Doorway";
import { switchSession } from "../session/session";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure, Loading } from "../ui/states";
import { currentTrip, endTrip, leaveToSignIn } from "./trip";

/** What the provider put in the address. Anyone can write that, so only an error's code is shown, and never its text. */
function providersAnswer() {
  const answer = new URLSearchParams(location.search);
  const [state, authorization_code, error] = [answer.get("state"), answer.get("code"), answer.get("error")];
  if (state && authorization_code) return { state, authorization_code };
  if (error === "access_denied") throw new Error("You cancelled, or the provider does not let this account in.");
  throw new Error(
    error && /^[a-z_]{1,40}$/.test(error) ? `The provider answered with ${error}.` : "No sign-in is under way.",
  );
}

/** Where the provider sends the browser back to. */
export function SsoReturnPage() {
  const [, navigate] = useLocation();
  const [trip] = useState(currentTrip);
  const step = useCodeStep();

  function arrive() {
    endTrip();
    navigate(trip.back, { replace: true });
  }

  const finishing = useSubmit(async () => {
    const answer = providersAnswer();
    if (trip.connecting) return body(api.PUT("/session/sso-account", { body: answer })).then(arrive);
    await step.attempt(async (code) => {
      const signIn = { ...answer, invitation: trip.invitation, code };
      await switchSession(await body(api.POST("/session/sso", { body: signIn })));
      arrive();
    });
  });
  const finish = useEffectEvent(() => void finishing.submit());
  useEffect(() => finish(), []);
  // Otherwise the provider would answer at once, with the same account.
  const again = useSubmit(() => leaveToSignIn(trip, true));

  if (step.page) return step.page;
  if (!finishing.error && !finishing.succeeded) return <Loading />;
  return (
    <Doorway
      title={trip.connecting ? "The account is not connected" : "You are not signed in"}
      lead="Single sign-on did not finish."
    >
      <Failure error={again.error ?? finishing.error} />
      {!trip.connecting && (
        <Button look="primary" busy={again.busy} onClick={() => again.submit()}>
          Try again
        </Button>
      )}
      <p className="doorway-links">
        {trip.invitation ? (
          <Link href="/password" state={{ secret: trip.invitation }} replace onClick={endTrip}>
            Back to your invitation
          </Link>
        ) : (
          <Link href={trip.back} replace onClick={endTrip}>
            {trip.connecting ? "Back to your account" : "Back to sign-in"}
          </Link>
        )}
      </p>
    </Doorway>
  );
}
