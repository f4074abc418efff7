import "./totp.css";
import { useState } from "react";
import { TextField } from "../ui/Form";

export const APP_CODE = { name: "code", inputMode: "numeric", autoComplete: "one-time-code", required: true } as const;

/** The server takes either kind of code in the one field. The switch is for a phone's keyboard, and for the words. */
export function CodeField({ autoFocus }: { autoFocus?: boolean }) {
  const [kind, setKind] = useState<"app" | "recovery">();
  return (
    <div className="totp-code">
      {kind === "recovery" ? (
        <TextField
          key="recovery"
          label="Recovery code"
          hint="One of those that you saved. Each works once."
          name="code"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          required
          autoFocus
        />
      ) : (
        <TextField
          key="app"
          label="Code"
          hint="The 6 digits that your authenticator app shows."
          autoFocus={autoFocus || kind === "app"}
          {...APP_CODE}
        />
      )}
      <button type="button" onClick={() => setKind(kind === "recovery" ? "app" : "recovery")}>
        {kind === "recovery" ? "Use your app" : "Use a recovery code"}
      </button>
    </div>
  );
}
