import { queryOptions, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { api, body } from "../api/client";
import type { Job } from "../api/types";
import { Badge } from "../ui/Badge";
import { Loaded } from "../ui/states";
import { Time } from "../ui/time";

const jobsQuery = queryOptions({
  queryKey: ["jobs"],
  queryFn: () => body(api.GET("/jobs")),
  meta: { follows: ["jobs"] },
});

const LABELS = new Map([
  ["abandoned_calls", "Ending the calls of stopped servers"],
  ["alerts", "Deciding whom to alert"],
  ["arrivals", "Forgetting which old messages have arrived"],
  ["article_index", "Having the embedding model read articles"],
  ["assignment", "Assigning in turn"],
  ["channels", "Listening to bots and mailboxes"],
  ["conversation_index", "Indexing conversations"],
  ["email_replies", "Sending replies by e-mail"],
  ["erasure", "Deleting what was erased"],
  ["files", "Removing unused files"],
  ["grants", "Ending visitors' grants that are idle"],
  ["idle_conversations", "Resolving idle conversations"],
  ["mail_deliveries", "Sending mail"],
  ["mail_due", "Writing mail that is due"],
  ["outlines", "Deleting old outlines of pages"],
  ["pushes", "Sending notifications"],
  ["retention", "Applying retention"],
  ["shares", "Forgetting past days' counts"],
  ["snoozes", "Waking snoozed conversations"],
  ["sources", "Reading help centres"],
  ["telegram_replies", "Sending replies on Telegram"],
  ["webhook_deliveries", "Sending webhooks"],
  ["webhook_events", "Collecting webhook events"],
  ["weekly_reports", "Writing the weekly reports"],
]);

/** Folded, since there is seldom anything to see. Its summary says whether there is. */
export function Jobs() {
  return (
    <div className="card settings-jobs">
      <Loaded query={useQuery(jobsQuery)}>
        {({ items }) => (
          <details className="settings-disclosure">
            <summary className="settings-row">
              <ChevronRight />
              <div>
                <strong>Background jobs</strong>
                <span className="muted">
                  <LatestFailure jobs={items} />
                </span>
              </div>
            </summary>
            <ul className="settings-list" aria-label="Background jobs">
              {items.map((job) => (
                <Row key={job.name} job={job} />
              ))}
            </ul>
          </details>
        )}
      </Loaded>
    </div>
  );
}

function LatestFailure({ jobs }: { jobs: Job[] }) {
  const times = jobs.flatMap(({ failed_at }) => failed_at ?? []);
  const latest = times.sort().at(-1);
  if (!latest) return "None has failed.";
  return (
    <>
      Last failure: <Time at={latest} format="moment" />. A job that fails is started again.
    </>
  );
}

function Row({ job: { name, server, last_error, failed_at } }: { job: Job }) {
  return (
    <li className="settings-row">
      <div>
        <span>{LABELS.get(name) ?? name}</span>
        {failed_at && (
          <span className="muted settings-address">
            <Time at={failed_at} format="moment" /> · {last_error}
          </span>
        )}
      </div>
      {server ? !failed_at && <span className="muted">No errors</span> : <Badge>Not running</Badge>}
    </li>
  );
}
