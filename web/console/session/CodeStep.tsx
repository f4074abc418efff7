import { type ReactNode, useState } from "react";
import { isRefusal } from "../api/client";
import { CodeField } from "../totp/CodeField";
import { Form, text } from "../ui/Form";
import { Doorway } from "./Doorway";

type SignIn = (code?: string) => Promise<unknown>;

interface CodeStep {
  /** Signs in. If the server asks for the second factor, `page` appears, and repeats the request with the code. */
  attempt: (signIn: SignIn) => Promise<void>;
  page: ReactNode;
}

/** For every way of signing in. */
export function useCodeStep(): CodeStep {
  const [waiting, setWaiting] = useState<{ signIn: SignIn }>();

  async function attempt(signIn: SignIn) {
    await signIn().catch((error) => {
      if (!(isRefusal(error) && error.code === "code_required")) throw error;
      setWaiting({ signIn });
    });
  }

  const page = waiting && (
    <Doorway title="Enter your code" lead="Your account has a second factor.">
      <Form
        action={(form) => waiting.signIn(text(form, "code"))}
        submit="Sign in"
        onCancel={() => setWaiting(undefined)}
      >
        <CodeField autoFocus />
      </Form>
      <p className="hint">Lost your phone and your recovery codes? An admin can reset your second factor.</p>
    </Doorway>
  );
  return { attempt, page };
}
