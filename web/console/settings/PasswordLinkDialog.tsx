import { queryOptions, useQuery } from "@tanstack/react-query";
import { hasJoined } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Member, PasswordLink, PasswordMail } from "../api/types";
import { Time } from "../ui/time";
import { SecretDialog } from "./parts";

interface MadeLink {
  member: Member;
  link: PasswordLink;
}

export const passwordMailsQuery = queryOptions({
  queryKey: ["password-mails"],
  queryFn: async () => (await body(api.GET("/password-mails"))).items,
  meta: { follows: ["deliveries"] },
});

export async function makePasswordLink(member: Member): Promise<MadeLink> {
  const link = await body(api.POST("/members/{id}/password-link", { params: { path: { id: member.id } } }));
  // Or the dialog would open with the fate of an earlier mail.
  await refresh(passwordMailsQuery.queryKey);
  return { member, link };
}

/** What has gone wrong with a mail, if anything. */
export function mailTrouble(mail: PasswordMail | undefined): string | undefined {
  if (!mail?.outcome || mail.status === "delivered") return undefined;
  const outcome = mail.outcome.replace(/\.?\s*$/, ".");
  return mail.status === "failed" ? `${outcome} Check the address.` : `${outcome} It will be tried again.`;
}

export function PasswordLinkDialog({ member, link, onClose }: MadeLink & { onClose: () => void }) {
  const mail = useQuery(passwordMailsQuery).data?.find((mail) => mail.member === member.id);
  const trouble = mailTrouble(mail);

  function news() {
    if (!link.mailed) return `Give it to ${member.name}.`;
    if (trouble) return `No link has reached ${member.email}. ${trouble} You can give them this one.`;
    return `A link ${mail?.status === "delivered" ? "was" : "is being"} mailed to ${member.email}. You can also give them this one.`;
  }

  return (
    <SecretDialog title={hasJoined(member) ? "Reset link" : "Invitation link"} secret={link.url} onClose={onClose}>
      <span role="status" className={trouble && "settings-trouble"}>
        {news()}
      </span>{" "}
      It works once, until <Time at={link.expires_at} format="plan" />.
    </SecretDialog>
  );
}
