import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2, Pencil, Plus, Trash2, Unplug } from "lucide-react";
import { useState } from "react";
import { hasJoined, membersQuery, sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, deletion } from "../api/client";
import type { Member, PasswordMail } from "../api/types";
import { Unsaved } from "../editing/Unsaved";
import { useIsAdmin, useSession } from "../session/session";
import { DisconnectDialog } from "../sso/DisconnectDialog";
import { Avatar } from "../ui/Avatar";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { PageHeader } from "../ui/PageHeader";
import { Failure, Loaded } from "../ui/states";
import { InviteDialog, MemberDialog, memberDraft } from "./MemberDialog";
import { mailTrouble, makePasswordLink, PasswordLinkDialog, passwordMailsQuery } from "./PasswordLinkDialog";

export function MembersPage() {
  const isAdmin = useIsAdmin();
  const self = useSession().member;
  const sites = useQuery(sitesQuery).data;
  const [editing, setEditing] = useState<Member | "new">();
  const stopEditing = () => setEditing(undefined);
  const [removing, setRemoving] = useState<Member>();
  const [disconnecting, setDisconnecting] = useState<Member>();
  const link = useMutation({ mutationFn: makePasswordLink });
  const mails = useQuery({ ...passwordMailsQuery, enabled: isAdmin }).data;

  async function remove({ id }: Member) {
    await deletion(api.DELETE("/members/{id}", { params: { path: { id } } }));
    await cache.invalidateQueries(membersQuery);
  }

  return (
    <>
      <PageHeader title="Members" lead="Admins have every site. Members have the sites given to them.">
        {isAdmin && (
          <Button look="primary" icon={Plus} onClick={() => setEditing("new")}>
            Invite member
          </Button>
        )}
      </PageHeader>
      <Failure error={link.error} />
      <div className="card">
        <Loaded query={useQuery(membersQuery)}>
          {(members) => (
            <ul className="settings-list">
              {members.map((member) => (
                <li key={member.id} className="settings-row settings-member">
                  <Avatar name={member.name} />
                  <div>
                    <strong className="truncate">
                      {member.name} {member.id === self.id && <span className="muted">(you)</span>}
                    </strong>
                    <span className="muted truncate">{member.email}</span>
                    <InvitationTrouble member={member} mails={mails} />
                  </div>
                  <span className="muted wide-only">{describeSites(member)}</span>
                  {!hasJoined(member) && member.id !== self.id && <Badge tone="warning">Invited</Badge>}
                  <Unsaved draft={memberDraft(member.id)} />
                  {member.away && <Badge>Away</Badge>}
                  {member.role === "admin" ? <Badge tone="accent">Admin</Badge> : <Badge>Member</Badge>}
                  {isAdmin && (
                    <span className="settings-row-actions">
                      {member.has_sso && member.id !== self.id && (
                        <Button
                          look="quiet"
                          icon={Unplug}
                          aria-label={`Disconnect ${member.name} from single sign-on`}
                          onClick={() => setDisconnecting(member)}
                        />
                      )}
                      <Button
                        look="quiet"
                        icon={Pencil}
                        aria-label={`Edit ${member.name}`}
                        onClick={() => setEditing(member)}
                      />
                      <Button
                        look="quiet"
                        icon={Link2}
                        aria-label={`Make ${hasJoined(member) ? "a password reset" : "an invitation"} link for ${member.name}`}
                        onClick={() => link.isPending || link.mutate(member)}
                      />
                      <Button
                        look="quiet"
                        icon={Trash2}
                        aria-label={`Remove ${member.name}`}
                        disabled={member.id === self.id}
                        onClick={() => setRemoving(member)}
                      />
                    </span>
                  )}
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      {editing === "new" && sites && <InviteDialog sites={sites} onInvited={link.mutate} onClose={stopEditing} />}
      {typeof editing === "object" && sites && <MemberDialog member={editing} sites={sites} onClose={stopEditing} />}
      {link.data && <PasswordLinkDialog {...link.data} onClose={link.reset} />}
      {disconnecting && <DisconnectDialog member={disconnecting} onClose={() => setDisconnecting(undefined)} />}
      {removing && (
        <ConfirmDialog
          title={`Remove ${removing.name}?`}
          submit="Remove member"
          action={() => remove(removing)}
          onClose={() => setRemoving(undefined)}
        >
          They are signed out and their tokens stop working. The audit log keeps their calls.
        </ConfirmDialog>
      )}
    </>
  );
}

function InvitationTrouble({ member, mails }: { member: Member; mails: PasswordMail[] | undefined }) {
  const trouble = !hasJoined(member) && mailTrouble(mails?.find((mail) => mail.member === member.id));
  return trouble && <span className="settings-trouble">The invitation has not arrived. {trouble}</span>;
}

function describeSites({ role, sites }: Member): string {
  if (role === "admin") return "All sites";
  return sites.length === 1 ? "1 site" : `${sites.length || "No"} sites`;
}
