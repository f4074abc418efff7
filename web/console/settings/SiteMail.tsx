import { queryOptions } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { useSession } from "../session/session";
import { CheckField, TextField } from "../ui/Form";
import { Notice } from "../ui/states";
import { Section } from "./parts";

function mailOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/mail", { params }));
  return editable({
    draft: `${key}.mail`,
    source: allOf(queryOptions({ queryKey: ["mail", key], queryFn })),
    read: (mail) => ({
      reply_to: mail.reply_to ?? "",
      return_url: mail.return_url ?? "",
      quote_api_replies: mail.quote_api_replies ?? false,
    }),
    write: (values) => ({ ...values, reply_to: values.reply_to || null, return_url: values.return_url || null }),
    labels: {
      reply_to: "Reply-To address",
      return_url: "Page to return to",
      quote_api_replies: "Quote replies that were sent with an API token",
    },
    send: (request) => body(api.POST("/sites/{key}/mail/edits", { params, ...request })),
  });
}

export function SiteMail({ site }: { site: Site }) {
  return (
    <Section
      title="Replies by e-mail"
      lead="A verified user, or a visitor who leaves an address, is mailed the replies that they miss."
    >
      {!useSession().mail && (
        <Notice tone="warning">
          This server sends no e-mail, so the widget asks for no address.{" "}
          <Link href="/settings/mail">Set an SMTP server</Link>.
        </Notice>
      )}
      <EditForm editable={mailOf(site.key)}>
        {({ text, check }) => (
          <>
            <TextField
              {...text("reply_to")}
              type="email"
              hint="Where answers by e-mail go. Empty means the mailbox above, or else the sender's address."
            />
            <TextField
              {...text("return_url")}
              type="url"
              hint="Where the link in an e-mail takes a visitor who wants to go on in the chat. Empty means the site's home page."
            />
            <CheckField
              {...check("quote_api_replies")}
              hint="For chats. Leave it off if an AI writes any of them: a visitor could steer what it mails to a stranger."
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}
