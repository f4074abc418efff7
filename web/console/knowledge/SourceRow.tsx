import { useQuery } from "@tanstack/react-query";
import { RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Source } from "../api/types";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { skipsQuery } from "./queries";

interface Props {
  siteKey: string;
  source: Source;
}

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export function SourceRow({ siteKey: key, source, onRemove }: Props & { onRemove: () => void }) {
  const { id, url, status, progress, articles, skipped, problem } = source;
  const [showsSkips, setShowsSkips] = useState(false);
  const isBusy = status === "waiting" || status === "reading";
  const again = useSubmit(async () => {
    await body(api.POST("/sites/{key}/sources/{id}/read", { params: { path: { key, id } } }));
    await refresh(["sources", key]);
  });

  return (
    <li className="knowledge-source">
      <div className="source-head">
        <div>
          <strong className="source-address">{url}</strong>
          <span className="muted">
            {counted(articles, "article")} · <Standing source={source} />
          </span>
        </div>
        <Button small icon={RefreshCw} busy={isBusy || again.busy} onClick={() => again.submit()}>
          Read again
        </Button>
        <Button small look="quiet" icon={Trash2} aria-label={`Remove ${url}`} onClick={onRemove} />
      </div>
      {isBusy && <progress aria-label={`Reading ${url}`} max={progress?.found} value={progress?.done || undefined} />}
      <Failure error={again.error} />
      {!isBusy && problem && (
        <Notice tone={status === "failed" && articles === 0 ? "danger" : "warning"}>
          {problem} {status === "failed" && articles > 0 && "Its articles stay as they were."}
        </Notice>
      )}
      {!isBusy && skipped > 0 && (
        <details open={showsSkips} onToggle={({ currentTarget }) => setShowsSkips(currentTarget.open)}>
          <summary>{counted(skipped, "page")} skipped</summary>
          {showsSkips && <Skips siteKey={key} source={source} />}
        </details>
      )}
    </li>
  );
}

function Standing({ source: { status, progress, read_at, next_read_at } }: { source: Source }) {
  if (progress) return `Reading, ${progress.done.toLocaleString()} of ${counted(progress.found, "page")} found so far`;
  if (status === "waiting" || !read_at) return "Waiting to be read";
  return status === "failed" ? (
    <>
      Could not be read. Next try <Time at={next_read_at} format="plan" />
    </>
  ) : (
    <>
      Read <Time at={read_at} format="plan" />
    </>
  );
}

function Skips({ siteKey, source }: Props) {
  return (
    <Loaded query={useQuery(skipsQuery(siteKey, source))}>
      {({ items }) => (
        <ul className="source-skips" aria-label="Skipped pages">
          {items.map(({ url, message, kept }, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an address may be listed twice, and the list never changes.
            <li key={place}>
              <a href={url} target="_blank" rel="noreferrer">
                {url}
              </a>
              <span className="muted">
                {message} {kept && <Badge>Earlier article kept</Badge>}
              </span>
            </li>
          ))}
          {source.skipped > items.length && <li className="muted">And {source.skipped - items.length} more.</li>}
        </ul>
      )}
    </Loaded>
  );
}
