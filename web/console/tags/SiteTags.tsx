import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Tags, Trash2 } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body, deletion } from "../api/client";
import type { Site, Tag } from "../api/types";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { TAG_CHARS, tagsQuery } from "./queries";

export function SiteTags({ site: { key } }: { site: Site }) {
  const [naming, setNaming] = useState<{ tag?: Tag }>();
  const [deleting, setDeleting] = useState<Tag>();

  async function remove({ id }: Tag) {
    await deletion(api.DELETE("/sites/{key}/tags/{id}", { params: { path: { key, id } } }));
    await cache.invalidateQueries(tagsQuery(key));
  }

  return (
    <Column>
      <PageHeader
        title="Tags"
        lead="Members and flows put these on conversations, to find and count them later. Visitors never see them."
      >
        <Button look="primary" icon={Plus} onClick={() => setNaming({})}>
          Add tag
        </Button>
      </PageHeader>
      <div className="card">
        <Loaded query={useQuery(tagsQuery(key))}>
          {(tags) =>
            tags.length === 0 ? (
              <Empty icon={Tags} title="No tags">
                Add one here, such as billing or bug, or press Add tag beside a conversation.
              </Empty>
            ) : (
              <ul className="settings-list">
                {tags.map((tag) => (
                  <li key={tag.id} className="settings-row">
                    <div>
                      <strong className="truncate">{tag.name}</strong>
                    </div>
                    <span className="settings-row-actions">
                      <Button
                        look="quiet"
                        icon={Pencil}
                        aria-label={`Rename ${tag.name}`}
                        onClick={() => setNaming({ tag })}
                      />
                      <Button
                        look="quiet"
                        icon={Trash2}
                        aria-label={`Delete ${tag.name}`}
                        onClick={() => setDeleting(tag)}
                      />
                    </span>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {naming && <NameDialog site={key} tag={naming.tag} onClose={() => setNaming(undefined)} />}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.name}?`}
          submit="Delete tag"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          It comes off every conversation, and out of the reports. A flow that still adds it will make it again.
        </ConfirmDialog>
      )}
    </Column>
  );
}

/** Without a `tag`, it adds one. */
function NameDialog({ site: key, tag, onClose }: { site: string; tag?: Tag; onClose: () => void }) {
  async function save(form: FormData, headers: Record<string, string>) {
    const named = { name: text(form, "name") };
    await (tag
      ? body(api.PUT("/sites/{key}/tags/{id}", { params: { path: { key, id: tag.id } }, body: named }))
      : body(api.POST("/sites/{key}/tags", { params: { path: { key } }, headers, body: named })));
    await cache.invalidateQueries(tagsQuery(key));
    onClose();
  }
  return (
    <Dialog title={tag ? `Rename ${tag.name}` : "Add a tag"} onClose={onClose}>
      <Form action={save} submit="Save" onCancel={onClose}>
        <TextField
          label="Name"
          name="name"
          defaultValue={tag?.name}
          hint={tag && "Conversations and reports follow. If a flow adds this tag, change the name there too."}
          maxLength={TAG_CHARS}
          autoComplete="off"
          required
        />
      </Form>
    </Dialog>
  );
}
