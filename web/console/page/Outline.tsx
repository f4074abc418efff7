import { AppWindow } from "lucide-react";
import type { Conversation } from "../api/types";
import { ActButton } from "../sending/ActButton";
import { useSend } from "../sending/acts";
import { useSession } from "../session/session";
import { Empty, Loading } from "../ui/states";
import { type Access, obstacleTo, readsWithoutAsking } from "./access";
import { LivePage } from "./LivePage";
import { Progress } from "./Progress";
import { useStanding } from "./standing";
import { useReading } from "./useReading";

interface OutlineProps {
  conversation: Conversation;
  access: Access;
}

/** The visitor's page in miniature, or what stands in the way of that. */
export function Outline({ conversation, access, inSight }: OutlineProps & { inSight: boolean }) {
  const reader = useReading(conversation.id, access, inSight);
  return reader.reading && access.grant && access.offered.has("read_page") ? (
    <LivePage conversation={conversation.id} access={access} reader={reader} reading={reader.reading} />
  ) : (
    <Asking conversation={conversation} access={access} busy={reader.busy} onAsk={reader.read} />
  );
}

function Asking({ conversation, access, busy, onAsk }: OutlineProps & { busy: boolean; onAsk: () => void }) {
  const { member } = useSession();
  const send = useSend(conversation.id);
  const { isAsking, title } = useStanding(conversation.id, "read_page", busy);
  const joined = conversation.members.some(({ id }) => id === member.id);
  const obstacle = obstacleTo(conversation, access, "read_page");
  const allowed = readsWithoutAsking(access);
  if (obstacle) {
    return (
      <Empty icon={AppWindow} title="Their page cannot be shown">
        {obstacle}
      </Empty>
    );
  }
  if (allowed && busy) return <Loading />;

  function ask() {
    if (!joined) send({ kind: "join" });
    onAsk();
  }
  return (
    <Empty icon={AppWindow} title={(!allowed && title) || "See their page"}>
      <p>
        Once the visitor allows it, you can read their page, and point, click and fill in. They can stop at any time.
      </p>
      <ActButton look="primary" busy={!allowed && isAsking} onClick={ask}>
        {allowed ? "Read their page" : joined ? "Ask the visitor" : "Join and ask the visitor"}
      </ActButton>
      <div role="status" className="their-page-asking">
        <Progress conversation={conversation.id} name="read_page" quiet />
      </div>
    </Empty>
  );
}
