import { useInfiniteQuery } from "@tanstack/react-query";
import { Download, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body, byCursor } from "../api/client";
import type { SetAsideMail, Site } from "../api/types";
import { formatBytes } from "../composer/Attachments";
import { ListSection } from "../settings/parts";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Failure, LoadMore } from "../ui/states";
import { Time } from "../ui/time";

const REASONS: Record<SetAsideMail["reason"], string> = {
  unreadable: "It cannot be read as an e-mail.",
  no_sender: "It names no address that a reply could go to.",
  too_large: "It is too large. Ask the sender for a smaller one, or read it in the mailbox.",
  not_fetched: "The mail server did not hand it over. Read it in the mailbox.",
  too_many: "Its sender had already sent a day's share of e-mail.",
  auto_reply: "It is an automatic reply, and belongs to no conversation.",
  bounce: "It reports an e-mail that came back, and belongs to no conversation.",
};

/** Out of sight while there is none. */
export function SetAside({ site: { key } }: { site: Site }) {
  const [deleting, setDeleting] = useState<SetAsideMail | "all">();
  const query = useInfiniteQuery({
    queryKey: ["set-aside-mail", key],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/sites/{key}/set-aside-mail", { params: { path: { key }, query: { limit: 25, cursor } } })),
    meta: { follows: ["channels"] },
    ...byCursor,
  });
  const messages = query.data?.pages.flatMap(({ items }) => items) ?? [];
  if (messages.length === 0) return <Failure error={query.error} />;

  async function remove(which: SetAsideMail | "all") {
    await (which === "all"
      ? body(api.DELETE("/sites/{key}/set-aside-mail", { params: { path: { key } } }))
      : body(api.DELETE("/sites/{key}/set-aside-mail/{id}", { params: { path: { key, id: which.id } } })));
    await refresh(["set-aside-mail", key]);
  }

  return (
    <>
      <ListSection
        title="E-mail that was set aside"
        lead="These messages are not in the inbox. They stay here for up to 30 days."
        actions={<Button onClick={() => setDeleting("all")}>Delete all</Button>}
      >
        <ul className="settings-list" aria-label="E-mail that was set aside">
          {messages.map((mail) => (
            <Row key={mail.id} site={key} mail={mail} onDelete={() => setDeleting(mail)} />
          ))}
        </ul>
      </ListSection>
      <LoadMore query={query} />
      {deleting && (
        <ConfirmDialog
          title={deleting === "all" ? "Delete all e-mail that was set aside?" : "Delete this message?"}
          submit="Delete"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          Only Pagehand's copy is deleted. Nothing is deleted from a mailbox.
        </ConfirmDialog>
      )}
    </>
  );
}

function Row({ site, mail, onDelete }: { site: string; mail: SetAsideMail; onDelete: () => void }) {
  const { id, reason, address, bytes, has_original, created_at } = mail;
  const subject = mail.subject || "No subject";
  return (
    <li className="settings-row">
      <div>
        <strong className="truncate">
          <bdi>{subject}</bdi>
        </strong>
        <span className="muted settings-address">
          {address ?? "Unknown sender"} · <Time at={created_at} format="moment" />
          {bytes > 0 && ` · ${formatBytes(bytes)}`}
        </span>
        <span>{REASONS[reason]}</span>
      </div>
      <span className="settings-row-actions">
        {has_original && (
          <a
            className="button quiet icon"
            href={`/api/v1/sites/${site}/set-aside-mail/${id}`}
            download
            title="Download"
            aria-label={`Download ${subject}`}
          >
            <Download />
          </a>
        )}
        <Button look="quiet" icon={Trash2} aria-label={`Delete ${subject}`} onClick={onDelete} />
      </span>
    </li>
  );
}
