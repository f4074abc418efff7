import { useMutation, useQuery } from "@tanstack/react-query";
import { BookOpen, Plus, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { cache } from "../api/cache";
import { api, body, fileBody, isRefusal, readAll } from "../api/client";
import type { ArticleSummary, Site } from "../api/types";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Empty, Loaded, Notice } from "../ui/states";
import { formatTime } from "../ui/time";
import { hasWords } from "../ui/words";
import { ArticleDialog } from "./ArticleDialog";
import { EditableRow, ListSection } from "./parts";

const FILTER_FROM = 10;

export function SiteKnowledge({ site: { key } }: { site: Site }) {
  const queryKey = ["articles", key];
  const articles = useQuery({
    queryKey,
    queryFn: () => readAll((query) => body(api.GET("/sites/{key}/articles", { params: { path: { key }, query } }))),
  });
  const [editing, setEditing] = useState<{ id?: string }>();
  const [deleting, setDeleting] = useState<ArticleSummary>();
  const [filter, setFilter] = useState("");
  const fileInput = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationFn: ({ files, replace }: { files: File[]; replace: boolean }) => uploadAll(key, files, replace),
    onSettled: () => cache.invalidateQueries({ queryKey }),
  });

  async function remove({ id }: ArticleSummary) {
    await body(api.DELETE("/sites/{key}/articles/{id}", { params: { path: { key, id } } }));
    await cache.invalidateQueries({ queryKey });
  }

  return (
    <ListSection
      title="Knowledge"
      lead="Members insert these articles from the composer. An AI agent with the knowledge extension searches them."
      actions={
        <>
          <Button icon={Upload} busy={upload.isPending} onClick={() => fileInput.current?.click()}>
            Upload files
          </Button>
          <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
            Write article
          </Button>
        </>
      }
    >
      <input
        ref={fileInput}
        type="file"
        accept=".md,.markdown,.mdx,.txt,text/markdown,text/plain"
        multiple
        hidden
        onChange={({ target }) => {
          upload.mutate({ files: [...(target.files ?? [])], replace: false });
          target.value = "";
        }}
      />
      <div className="settings-tools" role="status">
        {upload.data && <Report {...upload.data} onReplace={(files) => upload.mutate({ files, replace: true })} />}
      </div>
      <Loaded query={articles}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={BookOpen} title="No articles">
              Write one, or upload the Markdown or text files of your help pages.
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
                      detail={[article.file_name, formatTime(article.updated_at, "day")].filter(Boolean).join(" · ")}
                      onEdit={() => setEditing(article)}
                      onDelete={() => setDeleting(article)}
                    />
                  ))}
              </ul>
            </>
          )
        }
      </Loaded>
      {editing && <ArticleDialog siteKey={key} id={editing.id} onClose={() => setEditing(undefined)} />}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.title}?`}
          submit="Delete article"
          action={() => remove(deleting)}
          onClose={() => setDeleting(undefined)}
        >
          Neither members nor the AI agent will find it any more.
        </ConfirmDialog>
      )}
    </ListSection>
  );
}

interface Uploaded {
  count: number;
  /** A file of the same name was uploaded before. */
  clashing: File[];
  failures: string[];
}

/** A file that is refused costs the others nothing. */
async function uploadAll(key: string, files: File[], replace: boolean): Promise<Uploaded> {
  const uploaded: Uploaded = { count: 0, clashing: [], failures: [] };
  for (const file of files) {
    try {
      const params = { path: { key }, query: { name: file.name, replace } };
      await body(api.POST("/sites/{key}/article-files", { params, ...fileBody(file, "text/markdown") }));
      uploaded.count++;
    } catch (error) {
      const { message } = error as Error;
      if (isRefusal(error) && error.status === 409) uploaded.clashing.push(file);
      else uploaded.failures.push(message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }
  return uploaded;
}

function Report({ count, clashing, failures, onReplace }: Uploaded & { onReplace: (files: File[]) => void }) {
  return (
    <>
      {count > 0 && <Notice>{count === 1 ? "1 file was" : `${count} files were`} uploaded.</Notice>}
      {clashing.length > 0 && (
        <Notice tone="warning">
          <p>Uploaded before: {clashing.map(({ name }) => name).join(", ")}. Replacing discards any edits made here.</p>
          <Button small onClick={() => onReplace(clashing)}>
            Replace
          </Button>
        </Notice>
      )}
      {failures.length > 0 && <Notice tone="danger">{failures.join(" ")}</Notice>}
    </>
  );
}
