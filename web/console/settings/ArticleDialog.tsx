import { useQuery } from "@tanstack/react-query";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Article } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Form, TextAreaField, TextField, text } from "../ui/Form";
import { Loaded } from "../ui/states";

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
    // The form starts from the first text that it is given, which must not be an old one.
    gcTime: 0,
  });
  return (
    <Loaded query={query}>{(article) => <ArticleForm siteKey={key} article={article} onClose={onClose} />}</Loaded>
  );
}

function ArticleForm({ siteKey: key, article, onClose }: ArticleProps & { article?: Article }) {
  async function save(form: FormData) {
    const content = { title: text(form, "title"), text: text(form, "text"), url: text(form, "url") || null };
    await body(
      article
        ? api.PUT("/sites/{key}/articles/{id}", { params: { path: { key, id: article.id } }, body: content })
        : api.POST("/sites/{key}/articles", { params: { path: { key } }, body: content }),
    );
    await cache.invalidateQueries({ queryKey: ["articles", key] });
    onClose();
  }
  return (
    <Form action={save} submit="Save" onCancel={onClose}>
      <TextField label="Title" name="title" defaultValue={article?.title} autoComplete="off" required />
      <TextAreaField
        label="Text"
        name="text"
        className="input settings-article"
        dir="auto"
        hint="Markdown or plain text. Searches find one passage at a time, so give each topic a heading."
        defaultValue={article?.text}
        required
      />
      <TextField
        label="Link"
        name="url"
        type="url"
        hint="Where visitors can read it, if anywhere."
        defaultValue={article?.url ?? ""}
      />
    </Form>
  );
}
