import "../inbox/mail.css";
import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Section } from "../settings/parts";
import { Copyable } from "../ui/Copyable";
import { CheckField } from "../ui/Form";

function mailInOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/mail-in", { params }));
  return editable({
    draft: `${key}.mail-in`,
    source: allOf(queryOptions({ queryKey: ["mail-in", key], queryFn })),
    read: ({ flow_answers }) => ({ flow_answers }),
    write: (values) => values,
    labels: { flow_answers: "Let the flow answer e-mail" },
    send: (request) => body(api.POST("/sites/{key}/mail-in/edits", { params, ...request })),
  });
}

export function MailIn({ site }: { site: Site }) {
  return (
    <Section title="Incoming e-mail" lead="An answer to your e-mail joins its conversation. Any other opens a new one.">
      <EditForm editable={mailInOf(site.key)}>
        {({ check }) => (
          <>
            <details className="mail-forwarding">
              <summary>Forward e-mail without a mailbox</summary>
              <Copyable label="Address to post to" text={`${location.origin}/api/v1/sites/${site.key}/inbound-mail`} />
              <p className="hint">
                Have your mail server post each raw message here, with an API token that has the scope{" "}
                <code>mail:receive</code>.
              </p>
            </details>
            <CheckField
              {...check("flow_answers")}
              hint="Otherwise all e-mail waits for the team. The flow never answers an auto-reply or a mailing list."
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}
