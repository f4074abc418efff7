import { useQuery } from "@tanstack/react-query";
import type { ChangeEvent } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Article } from "../api/types";
import { useSession } from "../session/session";
import { Dialog } from "../ui/Dialog";
import { Form, TextAreaField, TextField } from "../ui/Form";
import { Loaded } from "../ui/states";
import { useStored } from "../ui/stored";

type Draft = Record<"title" | "text" | "url", string>;

interface ArticleProps {
  siteKey: string;
  /** Without it, the dialog writes a new article. */
  id?: string;
  onClose: () => void;
}

export function ArticleDialog(props: ArticleProps) {
  const { id, onClose } = props;
  return (
    <Dialog title={id ? "Edit the article" : "Write an article"} wide onClose={onClose}>
      {id ? <StoredArticle {...props} id={id} /> : <ArticleForm {...props} />}
    </Dialog>
  );
}

function StoredArticle({ siteKey: key, id, onClose }: Required<ArticleProps>) {
  const query = useQuery({
    queryKey: ["article", id],
    queryFn: () => body(api.GET("/sites/{key}/articles/{id}", { params: { path: { key, id } } })),
    // An edit must not begin from an old text.
    gcTime: 0,
  });
  return (
    <Loaded query={query}>{(article) => <ArticleForm siteKey={key} article={article} onClose={onClose} />}</Loaded>
  );
}

function ArticleForm({ siteKey: key, article, onClose }: ArticleProps & { article?: Article }) {
  // Kept until it is saved or discarded, so that Escape or a reload costs no writing.
  const [draft, setDraft] = useStored<Draft | null>(`drafts.${useSession().member.id}.${article?.id ?? key}`, null);
  const shown = draft ?? { title: article?.title ?? "", text: article?.text ?? "", url: article?.url ?? "" };
  const field = (name: keyof Draft) => ({
    value: shown[name],
    onChange: ({ target: { value } }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setDraft(() => ({ ...shown, [name]: value })),
  });

  function finish() {
    setDraft(() => null);
    onClose();
  }

  async function save() {
    const content = { ...shown, url: shown.url || null };
    await body(
      article
        ? api.PUT("/sites/{key}/articles/{id}", { params: { path: { key, id: article.id } }, body: content })
        : api.POST("/sites/{key}/articles", { params: { path: { key } }, body: content }),
    );
    await cache.invalidateQueries({ queryKey: ["articles", key] });
    finish();
  }

  return (
    <Form action={save} submit="Save" onCancel={finish}>
      <TextField label="Title" {...field("title")} autoComplete="off" required />
      <TextAreaField
        label="Text"
        className="input settings-article"
        dir="auto"
        hint="Markdown or plain text. Searches find one passage at a time, so give each topic a heading."
        {...field("text")}
        required
      />
      <TextField label="Link" type="url" hint="Where visitors can read it, if anywhere." {...field("url")} />
      {draft && <p className="hint">Not saved yet. This browser keeps your changes until you save or cancel.</p>}
    </Form>
  );
}
