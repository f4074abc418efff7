import { Link } from "wouter";
import type { Call } from "../api/types";
import { CallCard } from "../calls/CallCard";
import { callerName } from "../calls/status";
import { Dialog } from "../ui/Dialog";
import { Time } from "../ui/time";

export function CallDialog({ call, site, onClose }: { call: Call; site: string; onClose: () => void }) {
  const facts = {
    Time: <Time at={call.created_at} format="moment" />,
    Caller: call.member ? `${callerName(call)}, ${call.member.email}` : callerName(call),
    Token: call.token && <code>{call.token}</code>,
    Run: call.run && <Link href={`/runs/${call.run}`}>Open the trace</Link>,
    "Flow version": call.flow_version,
    Status: <code>{call.error ? `${call.status}: ${call.error.code}` : call.status}</code>,
    Decided: call.approval?.decision ? <Time at={call.approval.decision.at} format="moment" /> : null,
    "Visitor allowed": call.consented_at && <Time at={call.consented_at} format="moment" />,
    Site: site,
    Page: call.page_url,
    User: call.user,
    Visitor: <code>{call.visitor}</code>,
    Conversation: <Link href={`/inbox/${call.conversation}`}>Open the conversation</Link>,
    "Call ID": <code>{call.id}</code>,
  };
  return (
    <Dialog title="Call" wide onClose={onClose}>
      <CallCard call={call} />
      <dl className="audit-facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value !== null && (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Dialog>
  );
}
