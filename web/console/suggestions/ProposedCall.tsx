import { useQuery } from "@tanstack/react-query";
import { SquareFunction } from "lucide-react";
import { useEffect } from "react";
import type { Conversation, SuggestedCall } from "../api/types";
import { CallForm } from "../functions/CallForm";
import { CallProgress } from "../functions/CallProgress";
import { Traits } from "../functions/FunctionList";
import { functionsQuery } from "../inbox/queries";
import { useLastCall } from "../sending/calls";
import { keep } from "../sending/kept";
import { useAnswer } from "./answers";

interface ProposedCallProps {
  id: string;
  conversation: Conversation;
  proposed: SuggestedCall;
}

/** The function's usual form, filled in. It goes once the call has succeeded, so that nothing is done twice. */
export function ProposedCall({ id, conversation, proposed: { name, arguments: values, target } }: ProposedCallProps) {
  const functions = useQuery({ ...functionsQuery(conversation.id), refetchOnMount: false }).data?.items;
  const manifest = functions?.find((one) => one.name === name && one.callers.includes("member"));

  // The act that knows this is kept for an hour, and the suggestion for a day.
  const { call } = useLastCall(conversation.id, name, id);
  const { slot, answer: hasRun } = useAnswer<true>(conversation.id, `ran.${id}`);
  useEffect(() => {
    if (call?.status === "ok") keep(slot.key, true);
  }, [call?.status, slot.key]);

  const element = target ?? (name === "click" && typeof values.text === "string" ? values.text : null);

  function whyNoForm() {
    if (hasRun) return "Done.";
    if (!functions) return undefined;
    return conversation.online ? "The visitor's page no longer offers this function." : "The visitor is offline.";
  }

  return (
    <div className="suggestion-call" data-named={element !== null}>
      <h3>
        <SquareFunction />
        <code>{name}</code>
        {element !== null && <bdi>“{element}”</bdi>}
      </h3>
      {manifest && !hasRun ? (
        <>
          <Traits manifest={manifest} />
          <CallForm
            key={JSON.stringify(manifest.parameters)}
            conversation={conversation}
            manifest={manifest}
            suggestion={{ id, values }}
            obstacle={conversation.status === "resolved" ? "This conversation is resolved." : undefined}
          />
        </>
      ) : (
        <>
          {whyNoForm() && <p className="hint">{whyNoForm()}</p>}
          {/* The thread shows a result, unless it is sensitive. */}
          {(!hasRun || manifest?.sensitive) && (
            <CallProgress conversation={conversation.id} name={name} suggestion={id} />
          )}
        </>
      )}
    </div>
  );
}
