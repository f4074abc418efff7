import { useQuery } from "@tanstack/react-query";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { useSession } from "../session/session";
import { CheckField, Form, TextField, text } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import { Section } from "./parts";

export function SiteMail({ site: { key } }: { site: Site }) {
  const params = { path: { key } };
  const queryKey = ["mail", key];
  const query = useQuery({ queryKey, queryFn: () => body(api.GET("/sites/{key}/mail", { params })) });

  async function save(form: FormData) {
    const mail = {
      reply_to: text(form, "reply_to") || null,
      return_url: text(form, "return_url") || null,
      quote_api_replies: form.has("quote_api_replies"),
    };
    cache.setQueryData(queryKey, await body(api.PUT("/sites/{key}/mail", { params, body: mail })));
  }

  return (
    <Section title="Replies by e-mail" lead="A visitor who leaves an address is mailed the replies that they miss.">
      {!useSession().mail && (
        <Notice tone="warning">
          This server sends no e-mail, so the widget asks for no address. Start it with <code>--smtp-url</code> and{" "}
          <code>--mail-from</code>.
        </Notice>
      )}
      <Loaded query={query}>
        {(mail) => (
          <Form action={save} submit="Save" done="Saved.">
            <TextField
              label="Reply-To address"
              name="reply_to"
              type="email"
              hint="A mailbox that you read: answers by e-mail go there, not into the chat. Empty means the sender's address."
              defaultValue={mail.reply_to ?? ""}
            />
            <TextField
              label="Page to return to"
              name="return_url"
              type="url"
              hint="The mail's link opens the chat on this page. Empty means the site's home page."
              defaultValue={mail.return_url ?? ""}
            />
            <CheckField
              label="Quote replies that were sent with an API token"
              name="quote_api_replies"
              hint="Leave it off if an AI writes any of them: a visitor could steer what it mails to a stranger."
              defaultChecked={mail.quote_api_replies}
            />
          </Form>
        )}
      </Loaded>
    </Section>
  );
}
