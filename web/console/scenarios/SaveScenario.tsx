import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { ScenarioProposal } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Loaded, Notice } from "../ui/states";
import { NewScenario } from "./ScenarioDialog";

const DETAILS: Record<ScenarioProposal["replaced"][number], string> = {
  name: "names",
  email: "e-mail addresses",
  phone: "phone numbers",
  address: "addresses",
  number: "card and account numbers",
  secret: "passwords and tokens",
  other: "ids and attributes",
};

/** What happened is not what to expect where the AI could not answer. */
const AN_ANSWER = { handoff: false, judged: ["The assistant answers the visitor's last question."] };

interface SaveProps {
  conversation: string;
  /** The `seq` of a question that got no good answer. The scenario ends with it, and expects one. */
  message?: number;
  onClose: () => void;
}

/** For admins. */
export function SaveScenario({ conversation: id, message, onClose }: SaveProps) {
  const query = useQuery({
    queryKey: ["scenario-proposal", id, message],
    queryFn: () => body(api.GET("/conversations/{id}/scenario", { params: { path: { id }, query: { message } } })),
    gcTime: 0,
  });
  return (
    <Dialog title="Save as a scenario" wide onClose={onClose}>
      <Loaded query={query}>
        {(proposal) => <Review conversation={id} message={message} proposal={proposal} onClose={onClose} />}
      </Loaded>
    </Dialog>
  );
}

function Review({ conversation, message, proposal, onClose }: SaveProps & { proposal: ScenarioProposal }) {
  // The conversation may go on, and nothing must be saved that came after the admin began to read.
  const [{ site, scenario, replaced, notes }] = useState(proposal);
  const [isSaved, setSaved] = useState(false);
  if (isSaved) {
    return (
      <div className="form">
        <p role="status">The scenario is saved. Run it to see whether the draft passes.</p>
        <div className="form-actions">
          <Link className="button" href={`~/sites/${site}/scenarios`}>
            See the scenarios
          </Link>
          <Button look="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    );
  }
  const kinds = new Intl.ListFormat("en-GB").format(replaced.map((kind) => DETAILS[kind]));
  return (
    <div className="form">
      <Notice>
        This is all that will be kept. {kinds && `The visitor's ${kinds} are replaced by made-up ones. `}
        Take out anything else that is personal. The scenario is deleted when its conversation is erased or expires.
      </Notice>
      {notes.length > 0 && (
        <Notice tone="warning">
          <ul className="scenario-notes">
            {notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </Notice>
      )}
      <NewScenario
        site={site}
        draft={`${site}.scenario.new.${conversation}.${message ?? "all"}`}
        start={
          message === undefined ? scenario : { ...scenario, expect: { never: scenario.expect?.never, ...AN_ANSWER } }
        }
        onCreated={() => {
          refresh(["scenarios", site]);
          setSaved(true);
        }}
        onCancel={onClose}
      />
    </div>
  );
}
