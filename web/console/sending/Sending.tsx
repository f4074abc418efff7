import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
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
  return (
    <>
      {acts.map((act) => act.state === "running" && <Following key={act.id} act={act} />)}
      {shown.length > 0 && (
        <section className="troubles" aria-label="What did not go through">
          {shown.map((act) => (
            <TroubleView key={act.id} act={act} where={<Where act={act} />} />
          ))}
        </section>
      )}
    </>
  );
}

function Following({ act }: { act: Act }) {
  useFollowing(act);
  return null;
}

function Where({ act: { conversation, call } }: { act: Act }) {
  const label = useQuery(conversationQuery(conversation)).data?.visitor.label;
  return (
    <Link href={`/inbox/${conversation}${call ? `?call=${call}` : ""}`} state={{}}>
      Open the conversation{label && ` with ${label}`}
    </Link>
  );
}
