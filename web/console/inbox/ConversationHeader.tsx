import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Check, MessageSquare, SquareFunction } from "lucide-react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Conversation } from "../api/types";
import { useSession } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Failure } from "../ui/states";
import { VisitorAvatar } from "./people";

interface HeaderProps {
  conversation: Conversation;
  sidebarShown: boolean;
  onToggleSidebar: () => void;
}

export function ConversationHeader({ conversation, sidebarShown, onToggleSidebar }: HeaderProps) {
  const { id, visitor, members, status } = conversation;
  const { member } = useSession();
  const site = useQuery(sitesQuery).data?.find(({ key }) => key === conversation.site);
  const change = useMutation({
    mutationFn: (action: "join" | "leave" | "resolve") =>
      body(api.POST(`/conversations/{id}/${action}`, { params: { path: { id } } })),
    onSettled: () => {
      for (const key of [["conversation", id], ["entries", id], ["conversations"]]) refresh(key);
    },
  });
  const running = change.isPending ? change.variables : undefined;
  const joined = members.some(({ id }) => id === member.id);
  const names = members.map(({ id, name }) => (id === member.id ? "you" : name)).join(", ");

  return (
    <header className="conversation-header">
      <div className="bar">
        <Link href="/inbox" className="button quiet icon conversation-back" aria-label="Back to the inbox">
          <ArrowLeft />
        </Link>
        <VisitorAvatar conversation={conversation} />
        <div className="conversation-title">
          <h1 className="truncate">{visitor.label}</h1>
          <p className="hint truncate">{[site?.name, names && `with ${names}`].filter(Boolean).join(" · ")}</p>
        </div>
        {status === "resolved" ? (
          <Badge tone="success" icon={Check}>
            Resolved
          </Badge>
        ) : (
          <>
            <Button
              look={joined ? "quiet" : "primary"}
              busy={running === "join" || running === "leave"}
              onClick={() => change.mutate(joined ? "leave" : "join")}
            >
              {joined ? "Leave" : "Join"}
            </Button>
            <Button
              className="conversation-resolve"
              icon={Check}
              busy={running === "resolve"}
              onClick={() => change.mutate("resolve")}
            >
              Resolve
            </Button>
          </>
        )}
        <Button
          className="conversation-toggle"
          icon={sidebarShown ? MessageSquare : SquareFunction}
          aria-label={sidebarShown ? "Show the thread" : "Show the visitor and functions"}
          onClick={onToggleSidebar}
        />
      </div>
      <Failure error={change.error} />
    </header>
  );
}
