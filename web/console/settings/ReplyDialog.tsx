import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import { cannedRepliesQuery } from "../api/replies";
import { CreateForm } from "../editing/CreateForm";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { editable } from "../editing/save";
import { itemOf } from "../editing/source";
import { Dialog } from "../ui/Dialog";
import { TextAreaField, TextField } from "../ui/Form";

const LABELS = { name: "Name", text: "Text" };

export const replyDraft = (site: string, id = "new") => `${site}.reply.${id}`;

function replyOf(key: string, id: string) {
  return editable({
    draft: replyDraft(key, id),
    source: itemOf(cannedRepliesQuery(key), (reply) => reply.id === id),
    read: ({ name, text }) => ({ name, text }),
    write: (values) => values,
    labels: LABELS,
    send: (request) =>
      body(api.POST("/sites/{key}/canned-replies/{id}/edits", { params: { path: { key, id } }, ...request })),
  });
}

/** Without an `id`, it adds a reply. */
export function ReplyDialog({ siteKey: key, id, onClose }: { siteKey: string; id?: string; onClose: () => void }) {
  function added() {
    refresh(cannedRepliesQuery(key).queryKey);
    onClose();
  }

  return (
    <Dialog title={id ? "Edit the reply" : "Add a canned reply"} onClose={onClose}>
      {id ? (
        <EditForm editable={replyOf(key, id)} onClose={onClose}>
          {(fields) => <ReplyFields {...fields} />}
        </EditForm>
      ) : (
        <CreateForm
          draft={replyDraft(key)}
          blank={{ name: "", text: "" }}
          labels={LABELS}
          send={(values, headers) =>
            body(api.POST("/sites/{key}/canned-replies", { params: { path: { key } }, headers, body: values }))
          }
          submit="Save"
          onCreated={added}
          onCancel={onClose}
        >
          {(fields) => <ReplyFields {...fields} />}
        </CreateForm>
      )}
    </Dialog>
  );
}

function ReplyFields({ text }: Fields<typeof LABELS>) {
  return (
    <>
      <TextField {...text("name")} hint="What members type to find it." autoComplete="off" required />
      <TextAreaField {...text("text")} dir="auto" required />
    </>
  );
}
