import "./inbox.css";
import { useQuery } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { useState } from "react";
import { useHistoryState } from "wouter/use-browser-location";
import type { Conversation } from "../api/types";
import { useHasSuggestions } from "../suggestions/answers";
import { TranslatesIn } from "../suggestions/Translatable";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { Keys } from "../ui/keys";
import { Empty, Loaded } from "../ui/states";
import { useTitle } from "../ui/title";
import { ConversationHeader } from "./ConversationHeader";
import { ConversationList } from "./ConversationList";
import { conversationQuery, entriesQuery } from "./queries";
import { Sidebar } from "./Sidebar";
import { Thread } from "./Thread";

export function InboxPage({ selected }: { selected: string | undefined }) {
  useTitle("Inbox");
  return (
    <div className="inbox" data-selected={selected !== undefined}>
      <ConversationList selected={selected} />
      <div className="inbox-detail">
        {selected ? (
          <ErrorBoundary key={selected}>
            <SelectedConversation id={selected} />
          </ErrorBoundary>
        ) : (
          <Empty icon={MessagesSquare} title="Pick a conversation">
            Read the thread, reply, and run the functions of the visitor's page.
            <p className="inbox-tip">
              <Keys keys="Mod+K" /> lists every command.
            </p>
          </Empty>
        )}
      </div>
    </div>
  );
}

function SelectedConversation({ id }: { id: string }) {
  return (
    <Loaded query={useQuery(conversationQuery(id))}>
      {(conversation) => <ConversationView conversation={conversation} />}
    </Loaded>
  );
}

function ConversationView({ conversation }: { conversation: Conversation }) {
  const entries = useQuery(entriesQuery(conversation.id));
  const translatesIn = useHasSuggestions(conversation.site) ? conversation.id : undefined;
  // Matters only where the window is too narrow for both.
  const [pane, setPane] = useState<"thread" | "sidebar">("thread");
  // A link to something in the thread has a state of its own for each press.
  const visit = useHistoryState();
  const [lastVisit, setLastVisit] = useState(visit);
  if (visit !== lastVisit) {
    setLastVisit(visit);
    setPane("thread");
  }
  return (
    <div className="conversation" data-pane={pane}>
      <ConversationHeader
        conversation={conversation}
        sidebarShown={pane === "sidebar"}
        onToggleSidebar={() => setPane(pane === "thread" ? "sidebar" : "thread")}
      />
      <section className="thread" aria-label="Thread">
        <TranslatesIn value={translatesIn}>
          <Loaded query={entries}>
            {(entries) => <Thread conversation={conversation} entries={entries} onReveal={() => setPane("thread")} />}
          </Loaded>
        </TranslatesIn>
      </section>
      <Sidebar conversation={conversation} onReveal={() => setPane("sidebar")} />
    </div>
  );
}
