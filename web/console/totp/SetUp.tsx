import "./totp.css";
import { lazy, Suspense, useState } from "react";
import { api, body, isRefusal } from "../api/client";
import type { TotpOffer, TotpProof } from "../api/types";
import { useSession } from "../session/session";
import { Copyable } from "../ui/Copyable";
import { Form, TextField, text } from "../ui/Form";
import { Loading, Notice } from "../ui/states";
import { APP_CODE } from "./CodeField";
import { ProofForm } from "./ProofForm";

const QrCode = lazy(() => import("./QrCode"));

interface SetUpProps {
  /** Whether to ask for a code of the second factor that the new one replaces. */
  withCode: boolean;
  onConfirmed: (recoveryCodes: string[]) => void;
  onCancel?: () => void;
}

export function SetUp({ withCode, onConfirmed, onCancel }: SetUpProps) {
  const { member } = useSession();
  const [offer, setOffer] = useState<TotpOffer>();
  const [lapse, setLapse] = useState<string>();
  // With no recovery code left, only the server knows whether the sign-in is recent enough to go without a code.
  const [isCodeDemanded, setCodeDemanded] = useState(false);

  async function begin(proof: TotpProof) {
    try {
      setOffer(await body(api.POST("/session/totp", { body: proof })));
    } catch (error) {
      if (isRefusal(error) && error.code === "code_required") setCodeDemanded(true);
      throw error;
    }
  }

  async function confirm(form: FormData) {
    try {
      onConfirmed(
        (await body(api.POST("/session/totp/confirm", { body: { code: text(form, "code") } }))).recovery_codes,
      );
    } catch (error) {
      if (!(isRefusal(error) && error.code === "no_totp_offer")) throw error;
      setLapse(error.message);
      setOffer(undefined);
    }
  }

  if (!offer) {
    return (
      <ProofForm action={begin} submit="Continue" withCode={withCode || isCodeDemanded} onCancel={onCancel}>
        {lapse && <Notice tone="warning">{lapse}</Notice>}
        <p className="muted">
          {member.has_totp
            ? "Your present app goes on working until you have confirmed the new one."
            : "You need an authenticator app, such as Google Authenticator, Microsoft Authenticator or your password manager."}
        </p>
      </ProofForm>
    );
  }
  return (
    <Form action={confirm} submit="Turn on" onCancel={onCancel}>
      <p className="muted">
        Scan this with your authenticator app. If the app is on this device, <a href={offer.url}>open it there</a> or
        paste the key.
      </p>
      <div className="totp-qr">
        <Suspense fallback={<Loading />}>
          <QrCode text={offer.url} />
        </Suspense>
      </div>
      <Copyable label="Key" text={offer.secret} />
      <TextField
        label="Code"
        hint="The 6 digits that the app then shows. Turning it on signs you out everywhere else."
        {...APP_CODE}
      />
    </Form>
  );
}
