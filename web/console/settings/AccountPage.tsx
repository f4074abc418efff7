import { api, body } from "../api/client";
import { useSession } from "../session/session";
import { Form, NewPasswordField, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Section } from "./parts";

function changePassword(form: FormData) {
  return body(api.POST("/session/password", { body: { current: text(form, "current"), new: text(form, "new") } }));
}

export function AccountPage() {
  const { member } = useSession();
  return (
    <>
      <PageHeader title="Your account" lead={`Signed in as ${member.name}, ${member.email}.`} />
      <Section title="Password" lead="If you have forgotten yours, an admin can set a new one.">
        <Form action={changePassword} submit="Change password" done="Your password is changed." clearWhenDone>
          <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
          <NewPasswordField label="New password" name="new" required />
        </Form>
      </Section>
    </>
  );
}
