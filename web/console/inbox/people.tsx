import { UserRound } from "lucide-react";
import type { Author, Conversation, Visitor } from "../api/types";
import { Avatar } from "../ui/Avatar";

const UNNAMED = { member: "Member", api: "API", ai: "AI agent", flow: "Flow", system: "Pagehand" };

export function authorName({ kind, name }: Author, visitor: Visitor): string {
  return kind === "visitor" ? visitor.label : (name ?? UNNAMED[kind]);
}

export function VisitorAvatar({ conversation: { visitor, online } }: { conversation: Conversation }) {
  return <Avatar name={visitor.label} icon={visitor.user ? undefined : UserRound} online={online} />;
}
