import type { ReactNode } from "react";
import type { TotpProof } from "../api/types";
import { useSession } from "../session/session";
import { Form, TextField, text } from "../ui/Form";
import { CodeField } from "./CodeField";

interface ProofFormProps {
  action: (proof: TotpProof) => Promise<unknown>;
  submit: string;
  destructive?: boolean;
  withCode: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** Makes sure that it is the member who asks, and not someone at their desk. */
export function ProofForm({ action, withCode, children, ...rest }: ProofFormProps) {
  const { has_password } = useSession().member;
  const send = (form: FormData) =>
    action({ password: text(form, "password") || undefined, code: text(form, "code") || undefined });
  return (
    <Form action={send} {...rest}>
      {children}
      {has_password && (
        <TextField
          label="Your password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
        />
      )}
      {withCode && <CodeField autoFocus={!has_password} />}
    </Form>
  );
}
