import { Ban, Download, MessagesSquare, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Visitor } from "../api/types";
import { present } from "../commands/commands";
import { useIsAdmin } from "../session/session";
import { ConfirmDialog } from "../ui/Dialog";
import { PersonDialog } from "./PersonDialog";

/** Their conversations, blocking, export and erasure. Render `dialog` beside whatever offers the `commands`. */
export function useVisitorActions(visitor: Visitor, site: string, onErased?: () => void) {
  const { id, label, blocked, user } = visitor;
  const params = { path: { id } };
  const isAdmin = useIsAdmin();
  const [asking, setAsking] = useState<"conversations" | "block" | "unblock" | "erase">();
  const close = () => setAsking(undefined);

  async function setBlocked(blocked: boolean) {
    await body(api.PUT("/visitors/{id}/blocked", { params, body: { blocked } }));
    refresh(["conversation"]);
    refresh(["visitors"]);
  }

  function download() {
    Object.assign(document.createElement("a"), { href: `/api/v1/visitors/${id}/export`, download: "" }).click();
  }

  async function erase() {
    await body(api.DELETE("/visitors/{id}", { params }));
    onErased?.();
    for (const key of ["conversations", "visitors", "gone"]) refresh([key]);
  }

  const group = "Visitor";
  const showConversations = () => setAsking("conversations");
  const commands = present([
    { group, label: "See their conversations", icon: MessagesSquare, run: showConversations },
    blocked
      ? { group, label: "Unblock this visitor…", icon: Undo2, run: () => setAsking("unblock") }
      : { group, label: "Block this visitor…", icon: Ban, run: () => setAsking("block") },
    isAdmin && { group, label: "Export their data", icon: Download, run: download },
    isAdmin && { group, label: "Erase their data…", icon: Trash2, run: () => setAsking("erase") },
  ]);

  const dialog = (
    <>
      {asking === "conversations" && <PersonDialog visitor={visitor} site={site} onClose={close} />}
      {asking === "block" && (
        <ConfirmDialog title={`Block ${label}?`} submit="Block" action={() => setBlocked(true)} onClose={close}>
          They are disconnected, their conversations are resolved, and they can neither write nor get e-mail.
          {!user && " They are anonymous, so they can come back in another browser."}
        </ConfirmDialog>
      )}
      {asking === "unblock" && (
        <ConfirmDialog title={`Unblock ${label}?`} submit="Unblock" action={() => setBlocked(false)} onClose={close}>
          They can write again from their next page load.
        </ConfirmDialog>
      )}
      {asking === "erase" && (
        <ConfirmDialog title={`Erase ${label}?`} submit="Erase for good" action={erase} onClose={close}>
          All of their conversations, files, traces and details are deleted, and cannot be brought back. The audit log
          keeps who ran what, without arguments or results.
        </ConfirmDialog>
      )}
    </>
  );
  return { commands, dialog, showConversations };
}
