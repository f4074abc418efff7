import { useQuery } from "@tanstack/react-query";
import { Plus, Zap } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import { cannedRepliesQuery } from "../api/replies";
import type { CannedReply, Site } from "../api/types";
import { Button } from "../ui/Button";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form, TextAreaField, TextField, text } from "../ui/Form";
import { Empty, Loaded } from "../ui/states";
import { EditableRow, ListSection } from "./parts";

export function SiteReplies({ site: { key } }: { site: Site }) {
  const [editing, setEditing] = useState<Partial<CannedReply>>();
  const [deleting, setDeleting] = useState<CannedReply>();
  const stopEditing = () => setEditing(undefined);

  async function save(form: FormData) {
    const reply = { name: text(form, "name"), text: text(form, "text") };
    const id = editing?.id;
    await body(
      id
        ? api.PUT("/sites/{key}/canned-replies/{id}", { params: { path: { key, id } }, body: reply })
        : api.POST("/sites/{key}/canned-replies", { params: { path: { key } }, body: reply }),
    );
    await cache.invalidateQueries(cannedRepliesQuery(key));
    stopEditing();
  }

  async function remove({ id }: CannedReply) {
    await body(api.DELETE("/sites/{key}/canned-replies/{id}", { params: { path: { key, id } } }));
    await cache.invalidateQueries(cannedRepliesQuery(key));
  }

  return (
    <ListSection
      title="Canned replies"
      lead="The site's members share these. Type / in the composer to insert one."
      actions={
        <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
          Add reply
        </Button>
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
                  onEdit={() => setEditing(reply)}
                  onDelete={() => setDeleting(reply)}
                />
              ))}
            </ul>
          )
        }
      </Loaded>
      {editing && (
        <Dialog title={editing.id ? "Edit the reply" : "Add a canned reply"} onClose={stopEditing}>
          <Form action={save} submit="Save" onCancel={stopEditing}>
            <TextField
              label="Name"
              name="name"
              hint="What members type to find it."
              defaultValue={editing.name}
              autoComplete="off"
              required
            />
            <TextAreaField label="Text" name="text" dir="auto" defaultValue={editing.text} required />
          </Form>
        </Dialog>
      )}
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
