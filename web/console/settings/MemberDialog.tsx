import { membersQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Member, Role, Site } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import { EditForm } from "../editing/EditForm";
import { type Fields, toggled } from "../editing/fields";
import { editable } from "../editing/save";
import { itemOf } from "../editing/source";
import { Dialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/Form";

type MemberValues = Pick<Member, "name" | "email" | "role" | "sites">;

const LABELS = { name: "Name", email: "E-mail address", role: "Role", sites: "Sites" };
const ROLES: Record<Role, string> = { member: "Member: chosen sites", admin: "Admin: all sites and settings" };

export const memberDraft = (id = "new") => `member.${id}`;

/** A draft may name a site that has since been deleted. */
function write(values: MemberValues, sites: Site[], given: string[] = []): MemberValues {
  const exists = (key: string) => given.includes(key) || sites.some((site) => site.key === key);
  return { ...values, sites: values.sites.filter(exists) };
}

interface DialogProps {
  sites: Site[];
  onClose: () => void;
}

export function MemberDialog({ member: { id, name }, sites, onClose }: DialogProps & { member: Member }) {
  const member = editable<Member, MemberValues>({
    draft: memberDraft(id),
    source: itemOf(membersQuery, (member) => member.id === id),
    read: ({ name, email, role, sites }) => ({ name, email, role, sites }),
    write: (values, saved) => write(values, sites, saved.sites),
    labels: LABELS,
    show(field, value) {
      if (field === "role") return ROLES[value as Role];
      if (field !== "sites") return undefined;
      return sites.flatMap(({ key, name }) => ((value as string[]).includes(key) ? name : [])).join(", ");
    },
    send: (request) => body(api.POST("/members/{id}/edits", { params: { path: { id } }, ...request })),
  });

  function finish() {
    // Admins can edit themselves, and a corrected address gets a new invitation.
    refresh(["session"]);
    refresh(["password-mails"]);
    onClose();
  }

  return (
    <Dialog title={`Edit ${name}`} onClose={onClose}>
      <EditForm editable={member} onClose={finish}>
        {(fields) => <MemberFields fields={fields} sites={sites} />}
      </EditForm>
    </Dialog>
  );
}

export function InviteDialog({ sites, onInvited, onClose }: DialogProps & { onInvited: (member: Member) => void }) {
  function invited(member: Member) {
    refresh(membersQuery.queryKey);
    onInvited(member);
    onClose();
  }

  return (
    <Dialog title="Invite a member" onClose={onClose}>
      <CreateForm<MemberValues, Member>
        draft={memberDraft()}
        blank={{ name: "", email: "", role: "member", sites: sites.length === 1 ? sites.map(({ key }) => key) : [] }}
        labels={LABELS}
        send={(values, headers) => body(api.POST("/members", { headers, body: write(values, sites) }))}
        submit="Invite"
        onCreated={invited}
        onCancel={onClose}
      >
        {(fields) => <MemberFields fields={fields} sites={sites} />}
      </CreateForm>
    </Dialog>
  );
}

function MemberFields({ fields: { values, set, text }, sites }: { fields: Fields<MemberValues>; sites: Site[] }) {
  return (
    <>
      <TextField {...text("name")} hint="Visitors see it on replies and calls." autoComplete="off" required />
      {/* The server takes addresses that `type="email"` refuses, and such a member must stay editable. */}
      <TextField {...text("email")} inputMode="email" autoCapitalize="none" autoComplete="off" required />
      <SelectField {...text("role")}>
        {Object.entries(ROLES).map(([role, label]) => (
          <option key={role} value={role}>
            {label}
          </option>
        ))}
      </SelectField>
      <fieldset hidden={values.role === "admin" || sites.length === 0}>
        <legend className="field-label">{LABELS.sites}</legend>
        <div className="field">
          {sites.map(({ key, name }) => (
            <label key={key} className="check">
              <input
                type="checkbox"
                checked={values.sites.includes(key)}
                onChange={() => set({ sites: toggled(values.sites, key) })}
              />
              {name}
            </label>
          ))}
        </div>
      </fieldset>
    </>
  );
}
