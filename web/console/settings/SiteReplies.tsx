import { useQuery } from "@tanstack/react-query";
import { Plus, Zap } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, deletion } from "../api/client";
import { cannedRepliesQuery } from "../api/replies";
import type { CannedReply, Site } from "../api/types";
import { Unsaved } from "../editing/Unsaved";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/states";
import { EditableRow, ListSection } from "./parts";
import { ReplyDialog, replyDraft } from "./ReplyDialog";

export function SiteReplies({ site: { key } }: { site: Site }) {
  const [editing, setEditing] = useState<{ id?: string }>();
  const [deleting, setDeleting] = useState<CannedReply>();

  async function remove({ id }: CannedReply) {
    await deletion(api.DELETE("/sites/{key}/canned-replies/{id}", { params: { path: { key, id } } }));
    await cache.invalidateQueries(cannedRepliesQuery(key));
  }

  return (
    <ListSection
      title="Canned replies"
      lead="The site's members share these. Type / in the composer to insert one."
      actions={
        <>
          <Unsaved draft={replyDraft(key)} />
          <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
            Add reply
          </Button>
        </>
      }
    >
      <Loaded query={useQuery(cannedRepliesQuery(key))}>
        {(replies) =>
          replies.length === 0 ? (
            <Empty icon={Zap} title="No canned replies">
              Write down what you find yourself typing again and again.
            </Empty>
          ) : (
            <ul className="settings-list">
              {replies.map((reply) => (
                <EditableRow
                  key={reply.id}
                  name={reply.name}
                  detail={reply.text}
                  draft={replyDraft(key, reply.id)}
                  onEdit={() => setEditing(reply)}
                  onDelete={() => setDeleting(reply)}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      {editing && <ReplyDialog siteKey={key} id={editing.id} onClose={() => setEditing(undefined)} />}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.name}?`}
          submit="Delete reply"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          It is deleted for the whole team.
        </ConfirmDialog>
      )}
    </ListSection>
  );
}
