import { useEffect } from "react";
import type { Entry } from "../api/types";
import { Attachments } from "../composer/Attachments";
import { useDraft, withMessage } from "../composer/drafts";
import { type Act, isMessage, isUpload, type Message } from "../sending/act";
import { withdraw } from "../sending/sender";
import { change, discard, useActs } from "../sending/store";
import { Trouble } from "../sending/Trouble";
import { Button } from "../ui/Button";
import { Bubble, PrivateBadge } from "./EntryView";

/** The member's messages that the thread does not have yet. */
export function Outgoing({ conversation, entries }: { conversation: string; entries: Entry[] }) {
  const acts = useActs(conversation);
  // An edited message has the id of its first version.
  const hasArrived = ({ id, deed }: Act) =>
    entries.some(({ client_id, text }) =>
      deed.kind === "message" ? client_id === id && text === deed.text : client_id === `${deed.kind}:${id}`,
    );
  // The thread is proof that an act went through, even if its answer never came.
  useEffect(() => {
    for (const act of acts.filter(hasArrived)) {
      if (isMessage(act)) discard(act);
      else if (act.state !== "done") change(act, { state: "done" });
    }
  });
  return acts.filter(isMessage).map((act) => !hasArrived(act) && <OutgoingMessage key={act.id} act={act} />);
}

function OutgoingMessage({ act }: { act: Act<Message> }) {
  const { text, note, files } = act.deed;
  const [, updateDraft] = useDraft(act.conversation);
  const waitsForFile = !act.problem && files.some(isUpload);
  const edit = (
    <Button
      small
      onClick={() => {
        updateDraft((draft) => withMessage(draft, act));
        withdraw(act);
      }}
    >
      Edit
    </Button>
  );
  return (
    <div className="entry" data-side="team">
      <p className="entry-byline">
        {note && <PrivateBadge />}
        {!act.problem && (waitsForFile ? "Waiting for the upload…" : "Sending…")}
      </p>
      {text && <Bubble author="member" text={text} note={note} />}
      <Attachments files={files} />
      {waitsForFile && edit}
      {act.problem && <Trouble act={act}>{edit}</Trouble>}
    </div>
  );
}
