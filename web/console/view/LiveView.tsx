import "./view.css";
import { AppWindow } from "lucide-react";
import type { Conversation } from "../api/types";
import { type Access, obstacleTo } from "../page/access";
import { Progress } from "../page/Progress";
import { useStanding } from "../page/standing";
import { ActButton } from "../sending/ActButton";
import { Empty, Loaded, Notice } from "../ui/states";
import { useHosts } from "./hosts";
import { LiveCopy } from "./LiveCopy";
import type { Watching } from "./useWatching";

interface LiveViewProps {
  conversation: Conversation;
  access: Access;
  watching: Watching;
}

/** A live copy of the visitor's page, or what stands in the way of that. */
export function LiveView({ conversation, access, watching }: LiveViewProps) {
  const hosts = useHosts(conversation.site);
  const { isAsking, title } = useStanding(conversation.id, "share_page", watching.isAsking);
  if (watching.isOn) {
    return (
      <Loaded query={hosts}>
        {(hosts) => (
          <LiveCopy
            key={hosts.join()}
            conversation={conversation.id}
            access={access}
            hosts={hosts}
            watching={watching}
          />
        )}
      </Loaded>
    );
  }
  const obstacle = obstacleTo(conversation, access, "share_page");
  if (obstacle) {
    return (
      <Empty icon={AppWindow} title="Their page cannot be shown">
        {obstacle}
      </Empty>
    );
  }
  return (
    <Empty icon={AppWindow} title={(access.grant !== "here" && title) || "See what the visitor sees"}>
      <p>
        Once the visitor allows it, a live copy of their page appears here. It never shows what they type, and they can
        stop it at any time.
      </p>
      <ActButton look="primary" busy={isAsking} onClick={watching.ask}>
        See their page
      </ActButton>
      <div role="status" className="their-page-asking">
        {watching.problem && <Notice tone="warning">{watching.problem}</Notice>}
        <Progress conversation={conversation.id} name="share_page" quiet />
      </div>
    </Empty>
  );
}
