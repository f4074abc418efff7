import { useMutation, useQuery } from "@tanstack/react-query";
import { BookOpen, Plus, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { cache } from "../api/cache";
import { api, deletion } from "../api/client";
import type { ArticleSummary, Site } from "../api/types";
import { Unsaved } from "../editing/Unsaved";
import { EditableRow, ListSection, Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Empty, Loaded } from "../ui/states";
import { formatTime } from "../ui/time";
import { hasWords } from "../ui/words";
import { ArticleDialog, articleDraft } from "./ArticleDialog";
import { type Upload as Chosen, UploadReport, uploadAll } from "./ArticleUploads";
import { articlesQuery } from "./queries";
import { Sources } from "./Sources";
import { TrySearch } from "./TrySearch";

const FILTER_FROM = 10;

export function SiteKnowledge({ site: { key } }: { site: Site }) {
  const { data: articles = [] } = useQuery(articlesQuery(key));
  return (
    <>
      <Section title="Sources" lead="A help centre's pages become articles, and are read again every day.">
        <Sources siteKey={key} />
      </Section>
      {articles.length > 0 && <TrySearch siteKey={key} />}
      <Articles siteKey={key} />
    </>
  );
}

function Articles({ siteKey: key }: { siteKey: string }) {
  const { queryKey } = articlesQuery(key);
  const articles = useQuery(articlesQuery(key));
  const [editing, setEditing] = useState<Partial<ArticleSummary>>();
  const [deleting, setDeleting] = useState<ArticleSummary>();
  const [filter, setFilter] = useState("");
  const fileInput = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationFn: (chosen: Chosen) => uploadAll(key, chosen),
    onSettled: () => cache.invalidateQueries({ queryKey }),
  });

  async function remove({ id }: ArticleSummary) {
    await deletion(api.DELETE("/sites/{key}/articles/{id}", { params: { path: { key, id } } }));
    await cache.invalidateQueries({ queryKey });
  }

  return (
    <ListSection
      title="Articles"
      lead="Read from a source, uploaded, or written here."
      actions={
        <>
          <Button icon={Upload} busy={upload.isPending} onClick={() => fileInput.current?.click()}>
            Upload files
          </Button>
          <Unsaved draft={articleDraft(key)} />
          <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
            Write article
          </Button>
        </>
      }
    >
      <input
        ref={fileInput}
        type="file"
        accept=".md,.markdown,.mdx,.txt,.html,.htm,.pdf,text/markdown,text/plain"
        multiple
        hidden
        onChange={({ target }) => {
          upload.mutate({ files: [...(target.files ?? [])] });
          target.value = "";
        }}
      />
      <div className="settings-tools" role="status">
        {upload.data && <UploadReport {...upload.data} onUpload={upload.mutate} />}
      </div>
      <Loaded query={articles}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={BookOpen} title="No articles">
              Add your help centre above, write an article, or upload PDF, HTML, Markdown or text files.
            </Empty>
          ) : (
            <>
              {(all.length >= FILTER_FROM || filter) && (
                <div className="settings-tools">
                  <input
                    className="input"
                    type="search"
                    aria-label="Filter by title"
                    placeholder="Filter by title"
                    value={filter}
                    onChange={({ target }) => setFilter(target.value)}
                  />
                </div>
              )}
              <ul className="settings-list">
                {all
                  .filter(({ title }) => hasWords(title, filter))
                  .sort((a, b) => a.title.localeCompare(b.title))
                  .map((article) => (
                    <EditableRow
                      key={article.id}
                      name={article.title}
                      detail={[article.source ? article.url : article.file_name, formatTime(article.updated_at, "day")]
                        .filter(Boolean)
                        .join(" · ")}
                      draft={articleDraft(key, article.id)}
                      onEdit={() => setEditing(article)}
                      onDelete={() => setDeleting(article)}
                    />
                  ))}
              </ul>
            </>
          )
        }
      </Loaded>
      {editing && (
        <ArticleDialog
          siteKey={key}
          id={editing.id}
          isFromSource={!!editing.source}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.title}?`}
          submit="Delete article"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          Neither members nor the AI agent will find it any more.
          {deleting.source && " Its source will leave this page out from now on."}
        </ConfirmDialog>
      )}
    </ListSection>
  );
}
