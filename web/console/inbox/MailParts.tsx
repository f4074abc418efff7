import "./mail.css";
import { CircleAlert, Mail } from "lucide-react";
import { useState } from "react";
import type { IncomingMail } from "../api/types";
import { Badge } from "../ui/Badge";

/** What stands above a mail's new words. */
export function MailHeading({ mail }: { mail: IncomingMail }) {
  const { address, sent_by, other_sender, subject, automatic } = mail;
  return (
    <div className="mail-heading">
      <p>
        <Mail role="img" aria-label="By e-mail" /> {address}
        {sent_by && `, sent by ${sent_by}`} {automatic && <Badge>Automatic</Badge>}
      </p>
      {other_sender && (
        <p className="mail-trouble">
          <CircleAlert /> Replies in this conversation go to another address.
        </p>
      )}
      {subject && (
        <p className="mail-subject" dir="auto">
          {subject}
        </p>
      )}
    </div>
  );
}

/** What stands below them. The history can be long, so it is in the page only while it is open. */
export function MailRest({ mail: { quoted, left_out } }: { mail: IncomingMail }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {[...new Set(left_out)].map((sentence) => (
        <p key={sentence} className="mail-left-out mail-trouble">
          <CircleAlert /> {sentence}
        </p>
      ))}
      {quoted && (
        <details className="mail-quoted" onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{quoted.startsWith("…") ? "The rest of this e-mail" : "Quoted text and signature"}</summary>
          {open && <blockquote>{quoted}</blockquote>}
        </details>
      )}
    </>
  );
}
