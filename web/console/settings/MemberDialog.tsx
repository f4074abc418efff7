import { useState } from "react";
import { membersQuery } from "../api/accounts";
import { cache, refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Member, Role, Site } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Form, NewPasswordField, SelectField, TextField, text } from "../ui/Form";

/** Edits a member, or adds one when none is given. */
export function MemberDialog({ member, sites, onClose }: { member?: Member; sites: Site[]; onClose: () => void }) {
  const [role, setRole] = useState<Role>(member?.role ?? "member");

  async function save(form: FormData) {
    const values = { name: text(form, "name"), role, sites: form.getAll("sites").map(String) };
    const password = text(form, "password");
    if (member) {
      const change = { ...values, password: password || undefined };
      await body(api.PATCH("/members/{id}", { params: { path: { id: member.id } }, body: change }));
      // Admins can edit themselves.
      refresh(["session"]);
    } else {
      await body(api.POST("/members", { body: { ...values, email: text(form, "email"), password } }));
    }
    await cache.invalidateQueries(membersQuery);
    onClose();
  }

  return (
    <Dialog title={member ? `Edit ${member.name}` : "Add a member"} onClose={onClose}>
      <Form action={save} submit={member ? "Save" : "Add member"} onCancel={onClose}>
        <TextField
          label="Name"
          name="name"
          hint="Visitors see it on replies and calls."
          defaultValue={member?.name}
          autoComplete="off"
          required
        />
        {member ? (
          <NewPasswordField
            label="New password"
            name="password"
            hint="At least 10 characters. Leave it empty to keep the current one."
          />
        ) : (
          <>
            <TextField label="E-mail address" name="email" type="email" autoComplete="off" required />
            <NewPasswordField label="Password" name="password" required />
          </>
        )}
        <SelectField label="Role" value={role} onChange={(event) => setRole(event.target.value as Role)}>
          <option value="member">Member: chosen sites</option>
          <option value="admin">Admin: all sites and settings</option>
        </SelectField>
        <fieldset hidden={role === "admin" || sites.length === 0}>
          <legend className="field-label">Sites</legend>
          <div className="field">
            {sites.map(({ key, name }) => (
              <label key={key} className="check">
                <input type="checkbox" name="sites" value={key} defaultChecked={member?.sites.includes(key)} />
                {name}
              </label>
            ))}
          </div>
        </fieldset>
      </Form>
    </Dialog>
  );
}
