import { useState } from "react";
import { membersQuery } from "../api/accounts";
import { cache, refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Member, Role, Site } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Form, SelectField, TextField, text } from "../ui/Form";

interface MemberProps {
  /** Without one, the dialog invites a new member. */
  member?: Member;
  sites: Site[];
  onInvited: (member: Member) => void;
  onClose: () => void;
}

export function MemberDialog({ member, sites, onInvited, onClose }: MemberProps) {
  const [role, setRole] = useState<Role>(member?.role ?? "member");

  async function save(form: FormData) {
    const values = { name: text(form, "name"), role, sites: form.getAll("sites").map(String) };
    if (member) {
      await body(api.PATCH("/members/{id}", { params: { path: { id: member.id } }, body: values }));
      // Admins can edit themselves.
      refresh(["session"]);
    } else {
      onInvited(await body(api.POST("/members", { body: { ...values, email: text(form, "email") } })));
    }
    await cache.invalidateQueries(membersQuery);
    onClose();
  }

  return (
    <Dialog title={member ? `Edit ${member.name}` : "Invite a member"} onClose={onClose}>
      <Form action={save} submit={member ? "Save" : "Invite"} onCancel={onClose}>
        <TextField
          label="Name"
          name="name"
          hint="Visitors see it on replies and calls."
          defaultValue={member?.name}
          autoComplete="off"
          required
        />
        {!member && <TextField label="E-mail address" name="email" type="email" autoComplete="off" required />}
        <SelectField label="Role" value={role} onChange={(event) => setRole(event.target.value as Role)}>
          <option value="member">Member: chosen sites</option>
          <option value="admin">Admin: all sites and settings</option>
        </SelectField>
        <fieldset hidden={role === "admin" || sites.length === 0}>
          <legend className="field-label">Sites</legend>
          <div className="field">
            {sites.map(({ key, name }) => (
              <label key={key} className="check">
                <input
                  type="checkbox"
                  name="sites"
                  value={key}
                  defaultChecked={member ? member.sites.includes(key) : sites.length === 1}
                />
                {name}
              </label>
            ))}
          </div>
        </fieldset>
      </Form>
    </Dialog>
  );
}
