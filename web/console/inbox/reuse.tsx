import { FlaskConical, Workflow } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import type { Conversation } from "../api/types";
import { hasBrowser } from "../channels/marks";
import { present } from "../commands/commands";
import { useIsAdmin } from "../session/session";

const SaveScenario = lazy(async () => ({ default: (await import("../scenarios/SaveScenario")).SaveScenario }));
const MakeFlow = lazy(async () => ({ default: (await import("../flows/from-calls/MakeFlow")).MakeFlow }));

/** What an admin can make of a conversation. Render `dialog` beside whatever offers the `commands`. */
export function useReuse({ id, channel }: Conversation) {
  const isAdmin = useIsAdmin();
  const [making, setMaking] = useState<"scenario" | "flow">();
  const close = () => setMaking(undefined);
  const group = "Conversation";
  const commands = present([
    isAdmin && { group, label: "Save as a scenario…", icon: FlaskConical, run: () => setMaking("scenario") },
    isAdmin &&
      hasBrowser(channel) && {
        group,
        label: "Make a flow from these calls…",
        icon: Workflow,
        run: () => setMaking("flow"),
      },
  ]);
  const dialog = (
    <Suspense>
      {making === "scenario" && <SaveScenario conversation={id} onClose={close} />}
      {making === "flow" && <MakeFlow conversation={id} onClose={close} />}
    </Suspense>
  );
  return { commands, dialog };
}
