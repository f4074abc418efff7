import { Link, useLocation } from "wouter";
import { api, body } from "../api/client";
import { Form, NewPasswordField, TextField, text } from "../ui/Form";
import { Notice } from "../ui/states";
import { Doorway } from "./Doorway";
import { useLinkSecret } from "./linkSecret";
import { switchSession } from "./session";

export function SetupPage() {
  const secret = useLinkSecret();
  const [, navigate] = useLocation();

  async function createAdmin(form: FormData) {
    const admin = { secret, name: text(form, "name"), email: text(form, "email"), password: text(form, "password") };
    await switchSession(await body(api.POST("/setup", { body: admin })));
    navigate("/settings/sites", { replace: true });
  }

  return (
    <Doorway title="Set up Pagehand" lead="Create the first admin. You can add your team afterwards.">
      {secret ? (
        <Form action={createAdmin} submit="Create admin">
          <TextField
            label="Name"
            name="name"
            hint="Visitors see it on your replies."
            autoComplete="name"
            required
            autoFocus
          />
          <TextField label="E-mail address" name="email" type="email" autoComplete="username" required />
          <NewPasswordField label="Password" name="password" required />
        </Form>
      ) : (
        <Notice>
          Open the whole set-up link that the server printed when it started. If there is an admin already,{" "}
          <Link href="/">sign in</Link>.
        </Notice>
      )}
    </Doorway>
  );
}
