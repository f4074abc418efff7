import { Ban, Download, Trash2, Undo2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { cache, refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Conversation } from "../api/types";
import { present, useCommands } from "../commands/commands";
import { forgetDrafts } from "../composer/drafts";
import { useIsAdmin, useSession } from "../session/session";
import { ConfirmDialog } from "../ui/Dialog";
import { MoreMenu } from "../ui/Menu";

/** Blocking, export and erasure. */
export function VisitorMenu({ conversation }: { conversation: Conversation }) {
  const { id, label, blocked, user } = conversation.visitor;
  const params = { path: { id } };
  const { member } = useSession();
  const isAdmin = useIsAdmin();
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState<"block" | "unblock" | "erase">();
  const close = () => setAsking(undefined);

  async function setBlocked(blocked: boolean) {
    await body(api.PUT("/visitors/{id}/blocked", { params, body: { blocked } }));
    refresh(["conversation"]);
  }

  function download() {
    Object.assign(document.createElement("a"), { href: `/api/v1/visitors/${id}/export`, download: "" }).click();
  }

  async function erase() {
    await body(api.DELETE("/visitors/{id}", { params }));
    navigate("/inbox", { replace: true });
    forgetDrafts(`${member.id}.${conversation.id}`);
    cache.removeQueries({ queryKey: ["entries"] });
    refresh(["conversations"]);
  }

  const group = "Visitor";
  const commands = present([
    blocked
      ? { group, label: "Unblock this visitor…", icon: Undo2, run: () => setAsking("unblock") }
      : { group, label: "Block this visitor…", icon: Ban, run: () => setAsking("block") },
    isAdmin && { group, label: "Export their data", icon: Download, run: download },
    isAdmin && { group, label: "Erase their data…", icon: Trash2, run: () => setAsking("erase") },
  ]);
  useCommands(commands);

  return (
    <>
      <MoreMenu label="Visitor actions" items={commands} />
      {asking === "block" && (
        <ConfirmDialog title={`Block ${label}?`} submit="Block" action={() => setBlocked(true)} onClose={close}>
          They are disconnected, their conversations are resolved, and they cannot write again.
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
}
