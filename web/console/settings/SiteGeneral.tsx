import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { Form, TextAreaField, TextField, text } from "../ui/Form";
import { DeleteSite } from "./DeleteSite";
import { Section } from "./parts";
import { readSiteFields, SiteFields } from "./siteFields";

export function SiteGeneral({ site }: { site: Site }) {
  const { key, appearance } = site;

  async function save(change: Partial<Omit<Site, "key">>) {
    await body(api.PATCH("/sites/{key}", { params: { path: { key } }, body: change }));
    await cache.invalidateQueries(sitesQuery);
  }

  function saveAppearance(form: FormData) {
    return save({
      appearance: {
        ...appearance,
        title: text(form, "title"),
        color: text(form, "color"),
        greeting: text(form, "greeting"),
      },
    });
  }

  return (
    <>
      <Section
        title="General"
        lead="The widget connects from these origins and no others. Removing one ends its open chats."
      >
        <Form action={(form) => save(readSiteFields(form))} submit="Save" done="Saved.">
          <SiteFields site={site} />
        </Form>
      </Section>
      <Section title="Appearance" lead="What visitors see when they open the chat.">
        <Form action={saveAppearance} submit="Save" done="Saved.">
          <div className="settings-pair">
            <TextField label="Title" name="title" defaultValue={appearance.title} required />
            <TextField label="Colour" name="color" type="color" defaultValue={appearance.color} />
          </div>
          <TextAreaField
            label="Greeting"
            name="greeting"
            hint="Shown above an empty thread."
            defaultValue={appearance.greeting}
          />
        </Form>
      </Section>
      <DeleteSite site={site} />
    </>
  );
}
