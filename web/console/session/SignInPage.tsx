import { useMutation } from "@tanstack/react-query";
import { useEffect } from "react";
import { Link, Redirect } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, body } from "../api/client";
import { useWasRemoved } from "../live/erasure";
import { SsoButton } from "../sso/SsoButton";
import { Form, TextField, text } from "../ui/Form";
import { Loading, Notice } from "../ui/states";
import { useCodeStep } from "./CodeStep";
import { Doorway } from "./Doorway";
import { useLinkSecret } from "./linkSecret";
import { switchSession } from "./session";

export function SignInPage({ notice, onSignedIn }: { notice?: string; onSignedIn?: () => void }) {
  const wasRemoved = useWasRemoved();
  const codeStep = useCodeStep();
  async function signIn(form: FormData) {
    const credentials = { email: text(form, "email"), password: text(form, "password") };
    await codeStep.attempt(async (code) => {
      await switchSession(await body(api.POST("/session", { body: { ...credentials, code } })));
      onSignedIn?.();
    });
  }
  if (codeStep.page) return codeStep.page;
  return (
    <Doorway title="Sign in to Pagehand" lead="Your team's support chat.">
      {notice && <Notice tone="warning">{notice}</Notice>}
      {wasRemoved && <Notice tone="warning">You were signed out because an admin removed you from the team.</Notice>}
      <Form action={signIn} submit="Sign in">
        <TextField label="E-mail address" name="email" type="email" autoComplete="username" required autoFocus />
        <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
      </Form>
      <SsoButton />
      <p className="doorway-links">
        <Link href="/forgot-password">Forgot your password?</Link>
      </p>
    </Doorway>
  );
}

/** Signs in with the link that `pagehand demo` prints. */
export function SignInLinkPage() {
  const secret = useLinkSecret();
  const codeStep = useCodeStep();
  const enter = () => navigate("/inbox", { replace: true });
  const { mutate, error, isSuccess } = useMutation({
    mutationFn: (secret: string) =>
      codeStep.attempt(async (code) => {
        await switchSession(await body(api.POST("/session/link", { body: { secret, code } })));
        enter();
      }),
  });
  useEffect(() => {
    if (secret) mutate(secret);
  }, [secret, mutate]);

  if (codeStep.page) return codeStep.page;
  if (!secret || isSuccess) return <Redirect to="/inbox" replace />;
  return error ? <SignInPage notice={error.message} onSignedIn={enter} /> : <Loading />;
}
