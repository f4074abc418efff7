import { api, body } from "../api/client";
import type { Member, PasswordLink } from "../api/types";
import { Time } from "../ui/time";
import { SecretDialog } from "./parts";

interface MadeLink {
  member: Member;
  link: PasswordLink;
}

export async function makePasswordLink(member: Member): Promise<MadeLink> {
  return { member, link: await body(api.POST("/members/{id}/password-link", { params: { path: { id: member.id } } })) };
}

export function PasswordLinkDialog({ member, link, onClose }: MadeLink & { onClose: () => void }) {
  return (
    <SecretDialog title={member.has_password ? "Reset link" : "Invitation link"} secret={link.url} onClose={onClose}>
      {link.mailed
        ? `A link is on its way to ${member.email}. You can also give them this one.`
        : `Give it to ${member.name}.`}{" "}
      It works once, until <Time at={link.expires_at} format="plan" />.
    </SecretDialog>
  );
}
