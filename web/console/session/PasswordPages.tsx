import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { hasJoined } from "../api/accounts";
import { api, body, isRefusal } from "../api/client";
import { SsoButton } from "../sso/SsoButton";
import { Form, NewPasswordField, TextField, text } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import { useCodeStep } from "./CodeStep";
import { Doorway } from "./Doorway";
import { useLinkSecret } from "./linkSecret";
import { switchSession } from "./session";

/** Where an invitation or a reset link leads. */
export function PasswordLinkPage() {
  const secret = useLinkSecret();
  const [, navigate] = useLocation();
  const codeStep = useCodeStep();
  const check = useQuery({
    queryKey: ["password-link", secret],
    queryFn: () => body(api.POST("/password-link/check", { body: { secret } })),
    enabled: secret !== "",
    // Each check counts towards the limit on sign-ins.
    staleTime: Infinity,
  });

  const { data: holder, error } = check;

  async function choose(form: FormData) {
    const password = text(form, "password");
    await codeStep.attempt(async (code) => {
      await switchSession(await body(api.POST("/password-link", { body: { secret, password, code } })));
      navigate("/inbox", { replace: true });
    });
  }

  if (codeStep.page) return codeStep.page;
  if (holder) {
    return (
      <Doorway
        title={hasJoined(holder) ? "Choose a new password" : `Welcome, ${holder.name}`}
        lead={
          holder.has_password
            ? "It signs you out everywhere else, and revokes your API tokens."
            : holder.has_sso
              ? "It works beside single sign-on, and signs you out everywhere else."
              : "Choose a password to join the team."
        }
      >
        <Form action={choose} submit="Save and sign in">
          <TextField label="E-mail address" value={holder.email} autoComplete="username" readOnly />
          <NewPasswordField label="Password" name="password" required autoFocus />
        </Form>
        {!hasJoined(holder) && <SsoButton invitation={secret} />}
      </Doorway>
    );
  }
  // A server that is busy or out of reach says nothing about the link.
  if (secret && (!isRefusal(error) || error.status === 429)) return <Loaded query={check}>{() => null}</Loaded>;
  return (
    <Doorway title="This link does not work" lead={error?.message ?? "Open the whole link that you were sent."}>
      <p className="doorway-links">
        <Link href="/forgot-password">Get a new link</Link> <Link href="/">Sign in</Link>
      </p>
    </Doorway>
  );
}

export function ForgotPasswordPage() {
  const offer = useQuery({ queryKey: ["password-reset"], queryFn: () => body(api.GET("/password-reset")) });
  const [askedFor, setAskedFor] = useState<string>();

  async function ask(form: FormData) {
    const email = text(form, "email");
    await body(api.POST("/password-reset", { body: { email } }));
    setAskedFor(email);
  }

  return (
    <Doorway title="Reset your password" lead="A link lets you choose a new one.">
      <Loaded query={offer}>
        {({ by_mail }) => {
          if (!by_mail) return <Notice>This server sends no e-mail. Ask an admin for a link.</Notice>;
          return askedFor ? (
            <div role="status">
              <Notice>
                If {askedFor} is a member's address, a link is on its way. One is sent every 15 minutes at most.
              </Notice>
            </div>
          ) : (
            <Form action={ask} submit="Send a link">
              <TextField label="E-mail address" name="email" type="email" autoComplete="username" required autoFocus />
            </Form>
          );
        }}
      </Loaded>
      <p className="doorway-links">
        <Link href="/">Back to sign-in</Link>
      </p>
    </Doorway>
  );
}
