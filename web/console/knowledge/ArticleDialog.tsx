import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import { CreateForm } from "../editing/CreateForm";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Dialog } from "../ui/Dialog";
import { TextAreaField, TextField } from "../ui/Form";
import { Notice } from "../ui/states";

export type ArticleValues = Record<"title" | "text" | "url", string>;

const LABELS = { title: "Title", text: "Text", url: "Link" };
const write = (values: ArticleValues) => ({ ...values, url: values.url || null });

export const articleDraft = (site: string, id = "new") => `${site}.article.${id}`;

/** The props of a `CreateForm` that do not depend on where it is. */
export const newArticle = (key: string) => ({
  blank: { title: "", text: "", url: "" },
  labels: LABELS,
  send: (values: ArticleValues, headers: Record<string, string>) =>
    body(api.POST("/sites/{key}/articles", { params: { path: { key } }, headers, body: write(values) })),
});

function articleOf(key: string, id: string) {
  const params = { path: { key, id } };
  const queryFn = () => body(api.GET("/sites/{key}/articles/{id}", { params }));
  return editable({
    draft: articleDraft(key, id),
    // An edit that began from an old text could only end in a conflict.
    source: allOf(queryOptions({ queryKey: ["article", id], queryFn, gcTime: 0 })),
    read: ({ title, text, url }) => ({ title, text, url: url ?? "" }),
    write,
    labels: LABELS,
    send: (request) => body(api.POST("/sites/{key}/articles/{id}/edits", { params, ...request })),
  });
}

interface Props {
  siteKey: string;
  /** Without one, it writes a new article. */
  id?: string;
  isFromSource: boolean;
  onClose: () => void;
}

export function ArticleDialog({ siteKey: key, id, isFromSource, onClose }: Props) {
  function finish() {
    refresh(["articles", key]);
    onClose();
  }

  return (
    <Dialog title={id ? "Edit the article" : "Write an article"} wide onClose={onClose}>
      {id ? (
        <EditForm editable={articleOf(key, id)} onClose={finish}>
          {(fields) => (
            <>
              {isFromSource && (
                <Notice>This article comes from a source. Your edits last until its page changes.</Notice>
              )}
              <ArticleFields {...fields} />
            </>
          )}
        </EditForm>
      ) : (
        <CreateForm draft={articleDraft(key)} {...newArticle(key)} submit="Save" onCreated={finish} onCancel={finish}>
          {(fields) => <ArticleFields {...fields} />}
        </CreateForm>
      )}
    </Dialog>
  );
}

export function ArticleFields({ text }: Fields<ArticleValues>) {
  return (
    <>
      <TextField {...text("title")} autoComplete="off" required />
      <TextAreaField
        {...text("text")}
        className="input settings-article"
        dir="auto"
        hint="Markdown or plain text. Searches find one passage at a time, so give each topic a heading."
        required
      />
      <TextField {...text("url")} type="url" hint="Where visitors can read it, if anywhere." />
    </>
  );
}
