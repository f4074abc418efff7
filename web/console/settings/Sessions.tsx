import { queryOptions, useQuery } from "@tanstack/react-query";
import { Monitor, Smartphone } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body, deletion, readAll } from "../api/client";
import type { MemberSession } from "../api/types";
import { Avatar } from "../ui/Avatar";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { ListSection } from "./parts";

const WAYS = { password: "with a password", link: "with a link", sso: "by single sign-on" };

const sessionsQuery = queryOptions({
  queryKey: ["sessions"],
  queryFn: () => readAll((query) => body(api.GET("/sessions", { params: { query } }))),
  select: (sessions) =>
    sessions.toSorted((a, b) => Number(b.current) - Number(a.current) || b.last_used_at.localeCompare(a.last_used_at)),
  meta: { follows: ["credentials"] },
});

export function Sessions() {
  const query = useQuery(sessionsQuery);
  const [ending, setEnding] = useState<MemberSession | "others">();

  async function end(which: MemberSession | "others") {
    await deletion(
      which === "others"
        ? api.DELETE("/sessions")
        : api.DELETE("/sessions/{id}", { params: { path: { id: which.id } } }),
    );
    await refresh(sessionsQuery.queryKey);
  }

  return (
    <ListSection
      title="Sessions"
      lead="Where you are signed in. If you do not know one, end it and change your password."
      actions={
        query.data?.some(({ current }) => !current) && (
          <Button onClick={() => setEnding("others")}>End all others</Button>
        )
      }
    >
      <Loaded query={query}>
        {(sessions) => (
          <ul className="settings-list">
            {sessions.map((session) => (
              <Row key={session.id} session={session} onEnd={() => setEnding(session)} />
            ))}
          </ul>
        )}
      </Loaded>
      {ending && (
        <ConfirmDialog
          title={ending === "others" ? "End all other sessions?" : `End the session in ${nameOf(ending)}?`}
          submit={ending === "others" ? "End sessions" : "End session"}
          action={() => end(ending)}
          onClose={() => setEnding(undefined)}
        >
          You are signed out there at once, and get no more alerts there.
        </ConfirmDialog>
      )}
    </ListSection>
  );
}

function Row({ session, onEnd }: { session: MemberSession; onEnd: () => void }) {
  const { current, way, address, created_at, last_used_at } = session;
  const name = nameOf(session);
  return (
    <li className="settings-row">
      <Avatar name={name} icon={/iPhone|iPad|Android/.test(name) ? Smartphone : Monitor} />
      <div>
        <strong className="truncate">{session.device ?? "Unknown browser"}</strong>
        <span className="muted settings-address">
          Signed in <Time at={created_at} format="day" /> {way && WAYS[way]}
          {address && ` from ${address}`}
        </span>
        {!current && (
          <span className="muted">
            Last used <Time at={last_used_at} format="minute" />
          </span>
        )}
      </div>
      {current ? (
        <Badge tone="accent">This device</Badge>
      ) : (
        <Button small aria-label={`End the session in ${name}`} onClick={onEnd}>
          End
        </Button>
      )}
    </li>
  );
}

function nameOf({ device }: MemberSession) {
  return device ?? "an unknown browser";
}
