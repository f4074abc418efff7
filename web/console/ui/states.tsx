import { CircleAlert, Info, LoaderCircle, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isRefusal } from "../api/client";
import { Button } from "./Button";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <LoaderCircle className="spin" />
    </div>
  );
}

const NOTICE_ICONS = { neutral: Info, warning: TriangleAlert, danger: CircleAlert };

export function Notice({ tone = "neutral", children }: { tone?: keyof typeof NOTICE_ICONS; children: ReactNode }) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Failure({ error }: { error: Error | null }) {
  return error && <Notice tone="danger">{error.message}</Notice>;
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** Shows a query's data. What was read earlier stays through an outage, but not once the server refuses it. */
export function Loaded<T>({ query: { data, error, refetch }, children }: LoadedProps<T>) {
  if (data !== undefined && !isRefusal(error)) return children(data);
  if (!error) return <Loading />;
  if (isRefusal(error) && error.status === 404) {
    return (
      <Empty icon={SearchX} title="This is not here">
        <p role="alert">{error.message} It may have been erased or deleted.</p>
      </Empty>
    );
  }
  return (
    <Empty icon={CircleAlert} title="This could not be loaded">
      <p role="alert">{error.message}</p>
      <Button onClick={() => refetch()}>Try again</Button>
    </Empty>
  );
}

export function LoadMore({
  query,
}: {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  return (
    query.hasNextPage && (
      <div className="load-more">
        <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Load more
        </Button>
      </div>
    )
  );
}
