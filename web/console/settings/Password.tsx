import { useQuery } from "@tanstack/react-query";
import { tokensQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import { useSession } from "../session/session";
import { CheckField, Form, NewPasswordField, TextField, text } from "../ui/Form";
import { Section } from "./parts";

export function Password() {
  const { member } = useSession();
  const tokens =
    useQuery(tokensQuery).data?.filter((token) => token.member.id === member.id && !token.conversation) ?? [];
  const alsoKept = member.has_sso ? " It also keeps your account for single sign-on, so check that it is yours." : "";

  async function change(form: FormData) {
    const change = { current: text(form, "current"), new: text(form, "new"), keep_tokens: form.has("keep_tokens") };
    await body(api.POST("/session/password", { body: change }));
    await cache.invalidateQueries(tokensQuery);
  }

  if (!member.has_password && member.has_sso) {
    return (
      <Section title="Password" lead="You have none, and get in by single sign-on.">
        <p className="hint">To choose one, use a reset link: an admin makes it under Settings, Members.</p>
      </Section>
    );
  }
  return (
    <Section title="Password" lead="Changing it signs you out everywhere else, and revokes your tokens.">
      <Form action={change} submit="Change password" done="Your password is changed." clearWhenDone>
        <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPasswordField label="New password" name="new" required />
        {tokens.length > 0 && (
          <CheckField
            label="Keep my tokens"
            name="keep_tokens"
            hint={`Only if you made every one of them: ${tokens.map(({ name }) => name).join(", ")}.${alsoKept}`}
          />
        )}
      </Form>
    </Section>
  );
}
