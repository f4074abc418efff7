import { useQuery } from "@tanstack/react-query";
import { Fragment, useEffect } from "react";
import { Link } from "wouter";
import { conversationQuery } from "../inbox/queries";
import { useFrames } from "../live/live";
import { useSession } from "../session/session";
import { useSettled } from "../ui/words";
import { type Act, isTroubled } from "./act";
import { useFollowing } from "./calls";
import { startSending, tryNow } from "./sender";
import { useActs } from "./store";
import { TroubleView, useInSight } from "./Trouble";

const NAMED_AT_MOST = 5;

/** Keeps acts going on every screen, and shows each failure that the screen itself does not. */
export function Sending() {
  const member = useSession().member.id;
  useEffect(() => startSending(member), [member]);
  useFrames((frame) => frame.type === "resync" && tryNow());

  const acts = useActs();
  const inSight = useInSight();
  const unseen = acts.filter((act) => isTroubled(act) && !inSight.includes(act.id));
  // It takes the screen a moment to say that it shows one.
  const settled = useSettled(unseen.map(({ id }) => id).join());
  const shown = unseen.filter(({ id }) => settled.includes(id));
  const groups = Map.groupBy(shown, ({ id, batch, state, problem }) =>
    batch ? `${batch.at} ${state} ${problem}` : id,
  );
  return (
    <>
      {acts.map((act) => act.state === "running" && <Following key={act.id} act={act} />)}
      {shown.length > 0 && (
        <section className="troubles" aria-label="What did not go through">
          {[...groups].map(
            ([key, alike]) =>
              alike[0] && <TroubleView key={key} act={alike[0]} alike={alike} where={<Where acts={alike} />} />,
          )}
        </section>
      )}
    </>
  );
}

function Following({ act }: { act: Act }) {
  useFollowing(act);
  return null;
}

function Where({ acts }: { acts: Act[] }) {
  return (
    <>
      {acts.length > 1 && `${acts.length} conversations: `}
      {acts.slice(0, NAMED_AT_MOST).map((act, index) => (
        <Fragment key={act.id}>
          {index > 0 && ", "}
          <ConversationLink act={act} brief={acts.length > 1} />
        </Fragment>
      ))}
      {acts.length > NAMED_AT_MOST && ` and ${acts.length - NAMED_AT_MOST} more`}
    </>
  );
}

function ConversationLink({ act: { conversation, call }, brief }: { act: Act; brief: boolean }) {
  const label = useQuery(conversationQuery(conversation)).data?.visitor.label;
  return (
    <Link href={`/inbox/${conversation}${call ? `?call=${call}` : ""}`} state={{}}>
      {label && brief ? label : `Open the conversation${label ? ` with ${label}` : ""}`}
    </Link>
  );
}
