import { membersQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, deletion } from "../api/client";
import type { Member } from "../api/types";
import { useSession } from "../session/session";
import { ConfirmDialog } from "../ui/Dialog";

export function DisconnectDialog({ member, onClose }: { member: Member; onClose: () => void }) {
  const isOwn = useSession().member.id === member.id;

  async function disconnect() {
    await deletion(api.DELETE("/members/{id}/sso-account", { params: { path: { id: member.id } } }));
    await Promise.all([refresh(["sso"]), refresh(membersQuery.queryKey)]);
  }

  return (
    <ConfirmDialog
      title={isOwn ? "Disconnect your account?" : `Disconnect ${member.name} from single sign-on?`}
      submit="Disconnect"
      action={disconnect}
      onClose={onClose}
    >
      {isOwn
        ? "You stay signed in. "
        : "They are signed out and their tokens are revoked. To keep them out, remove them instead. "}
      The next account to sign in with the verified address {member.email} is connected in its place.
    </ConfirmDialog>
  );
}
