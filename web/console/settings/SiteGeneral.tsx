import { useQuery } from "@tanstack/react-query";
import { sitesQuery } from "../api/accounts";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { type EditRequest, editable } from "../editing/save";
import { itemOf } from "../editing/source";
import { TextAreaField, TextField } from "../ui/Form";
import { DeleteSite } from "./DeleteSite";
import { Section } from "./parts";
import { SITE_LABELS, SiteFields, writeSite } from "./siteFields";
import { ENGLISH, type Languages, languageName, wordingQuery } from "./wording";

export function SiteGeneral({ site }: { site: Site }) {
  const { key } = site;
  const overrides = useQuery(wordingQuery(key)).data?.overrides ?? {};
  const source = itemOf(sitesQuery, (site) => site.key === key);
  const send = (request: EditRequest) =>
    body(api.POST("/sites/{key}/edits", { params: { path: { key } }, ...request }));
  const general = editable({
    draft: `${key}.general`,
    source,
    read: ({ name, origins }) => ({ name, origins: origins.join("\n") }),
    write: writeSite,
    labels: SITE_LABELS,
    send,
  });
  const appearance = editable({
    draft: `${key}.appearance`,
    source,
    read: ({ appearance }) => ({ ...appearance }),
    write: (appearance) => ({ appearance }),
    labels: { title: "Title", color: "Colour", greeting: "Greeting" },
    send,
  });

  return (
    <>
      <Section
        title="Name and origins"
        lead="The widget connects from these origins and no others. Removing one ends its open chats."
      >
        <EditForm editable={general}>{(fields) => <SiteFields {...fields} />}</EditForm>
      </Section>
      <Section title="Appearance" lead="What visitors see when they open the chat.">
        <EditForm editable={appearance}>
          {({ text }) => (
            <>
              <div className="settings-pair">
                <TextField {...text("title")} hint={translations(overrides, "title")} required />
                <TextField {...text("color")} type="color" />
              </div>
              <TextAreaField
                {...text("greeting")}
                hint={`Shown above an empty thread. ${translations(overrides, "greeting") ?? ""}`}
              />
            </>
          )}
        </EditForm>
      </Section>
      <DeleteSite site={site} />
    </>
  );
}

/** Says who sees another text than the one in the field. */
function translations(overrides: Languages, key: string): string | undefined {
  const sentences = Object.entries(overrides)
    .filter(([, strings]) => strings[key])
    .map(([tag, strings]) =>
      tag === ENGLISH
        ? `In English, Wording has “${strings[key]}”, which a change here replaces.`
        : `In ${languageName(tag)}, visitors see “${strings[key]}”, from Wording.`,
    );
  return sentences.join(" ") || undefined;
}
