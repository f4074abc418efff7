import "./person.css";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Conversation, Visitor } from "../api/types";
import { ChannelMark } from "../channels/marks";
import { Dialog } from "../ui/Dialog";
import { Loaded, LoadMore } from "../ui/states";
import { Time } from "../ui/time";
import { previewText } from "./preview";
import { conversationsQuery, type ListFilter } from "./queries";

const STATUSES = { open: "Open", snoozed: "Snoozed", resolved: "Resolved" };

function addressOf({ user, contact }: Visitor) {
  return (contact?.channel === "email" ? contact.address : user?.email)?.toLowerCase();
}

/** Someone who signs in and also writes by mail is two visitors, since a mail proves nothing. Here they meet. */
export function PersonDialog({ visitor, site, onClose }: { visitor: Visitor; site: string; onClose: () => void }) {
  const address = addressOf(visitor);
  const isNamesake = ({ visitor: other }: Conversation) => other.id !== visitor.id && addressOf(other) === address;
  return (
    <Dialog title={<bdi>{visitor.label}</bdi>} wide onClose={onClose}>
      <Conversations title="Their conversations" filter={{ visitor: visitor.id }} onOpen={onClose} />
      {address && (
        <Conversations
          title={`Others under ${address}`}
          hint="They may be someone else's, since anyone can put an address on an e-mail."
          filter={{ site, q: address }}
          keep={isNamesake}
          onOpen={onClose}
        />
      )}
    </Dialog>
  );
}

interface ConversationsProps {
  title: string;
  hint?: string;
  filter: ListFilter;
  keep?: (conversation: Conversation) => boolean;
  onOpen: () => void;
}

function Conversations({ title, hint, filter, keep = () => true, onOpen }: ConversationsProps) {
  const query = useInfiniteQuery(conversationsQuery(filter));
  return (
    <section className="person-conversations">
      <h3>{title}</h3>
      <Loaded query={query}>
        {({ pages }) => {
          const conversations = pages.flatMap(({ items }) => items).filter(keep);
          if (conversations.length === 0) return <p className="muted">None{query.hasNextPage && " so far"}.</p>;
          return (
            <>
              {hint && <p className="hint">{hint}</p>}
              <ul aria-label={title}>
                {conversations.map(({ id, subject, preview, channel, status, last_activity_at }) => (
                  <li key={id}>
                    <Link href={`/inbox/${id}`} onClick={onOpen}>
                      <bdi className="truncate">{subject || (preview && previewText(preview)) || "No text"}</bdi>
                      <span className="hint">
                        <ChannelMark channel={channel} /> · {STATUSES[status]} ·{" "}
                        <Time at={last_activity_at} format="day" />
                      </span>
                    </Link>
                  </li>
                ))}
              </ul>
            </>
          );
        }}
      </Loaded>
      <LoadMore query={query} />
    </section>
  );
}
