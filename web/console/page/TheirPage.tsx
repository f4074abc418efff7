import "./their-page.css";
import { useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import type { Conversation, Entry } from "../api/types";
import { entriesQuery } from "../inbox/queries";
import { ActButton } from "../sending/ActButton";
import { useSend } from "../sending/acts";
import { useLastCall } from "../sending/calls";
import { useSession } from "../session/session";
import { useVisible } from "../ui/attention";
import { useInView } from "../ui/inView";
import { Empty, Loading } from "../ui/states";
import { type Access, readsWithoutAsking } from "./access";
import { LivePage } from "./LivePage";
import { Progress } from "./Progress";
import { useReading } from "./useReading";

interface TheirPageProps {
  conversation: Conversation;
  access: Access;
}

/** The visitor's page in miniature, or what stands in the way of that. */
export function TheirPage({ conversation, access }: TheirPageProps) {
  const [section, inView] = useInView();
  const reader = useReading(conversation.id, access, useVisible() && inView);
  const { page } = access;
  return (
    <section className="their-page" aria-labelledby="their-page" ref={section}>
      <h2 id="their-page" className="visually-hidden">
        Their page
      </h2>
      {page && (
        <header>
          <p className="truncate" title={page.title}>
            {page.title || "Untitled page"}
          </p>
          <p className="hint truncate" title={page.url}>
            {page.url}
          </p>
        </header>
      )}
      {reader.reading && access.grant && access.offered.has("read_page") ? (
        <LivePage conversation={conversation.id} access={access} reader={reader} reading={reader.reading} />
      ) : (
        <Asking conversation={conversation} access={access} busy={reader.busy} onAsk={reader.read} />
      )}
    </section>
  );
}

function Asking({ conversation, access, busy, onAsk }: TheirPageProps & { busy: boolean; onAsk: () => void }) {
  const { member } = useSession();
  const send = useSend(conversation.id);
  const entries = useQuery(entriesQuery(conversation.id)).data ?? [];
  const lastRead = useLastCall(conversation.id, "read_page");
  const joined = conversation.members.some(({ id }) => id === member.id);
  const obstacle = obstacleTo(conversation, access);
  const allowed = readsWithoutAsking(access);
  if (obstacle) {
    return (
      <Empty icon={AppWindow} title="Their page cannot be shown">
        {obstacle}
      </Empty>
    );
  }
  if (allowed && busy) return <Loading />;

  const asking = !allowed && (busy || lastRead.busy);
  const declined = lastRead.call?.error?.code === "declined";
  const title = asking
    ? "Asking the visitor"
    : declined
      ? "The visitor did not allow it"
      : standing(entries, member.name);
  function ask() {
    if (!joined) send({ kind: "join" });
    onAsk();
  }
  return (
    <Empty icon={AppWindow} title={(!allowed && title) || "See their page"}>
      <p>
        Once the visitor allows it, you can read their page, and point, click and fill in. They can stop at any time.
      </p>
      <ActButton look="primary" busy={asking} onClick={ask}>
        {allowed ? "Read their page" : joined ? "Ask the visitor" : "Join and ask the visitor"}
      </ActButton>
      <div role="status" className="their-page-asking">
        <Progress conversation={conversation.id} name="read_page" quiet />
      </div>
    </Empty>
  );
}

function obstacleTo({ status, online }: Conversation, { offered }: Access): string | undefined {
  if (status === "resolved") return "This conversation is resolved.";
  if (!online) return "The visitor is offline.";
  return offered.has("read_page") ? undefined : "The page that the visitor is on now does not offer this.";
}

/** How this member's last grant ended, unless that was their own doing. */
function standing(entries: Entry[], member: string): string | undefined {
  const last = entries.findLast(({ event, author }) => event?.type === "grant_ended" && author.name === member);
  const reason = last?.event?.type === "grant_ended" ? last.event.reason : undefined;
  if (reason === "stopped") return "The visitor pressed Stop";
  return reason === "idle" ? "It ended after 15 idle minutes" : undefined;
}
