import { useQuery } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { useIsAdmin, useSession } from "../session/session";
import { Copyable } from "../ui/Copyable";
import { Form, TextAreaField, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { Section } from "./parts";
import { readSiteFields, SiteFields } from "./siteFields";

export function SitePage({ siteKey }: { siteKey: string }) {
  return (
    <Loaded query={useQuery(sitesQuery)}>
      {(sites) => {
        const site = sites.find(({ key }) => key === siteKey);
        if (site) return <SiteSettings site={site} />;
        return (
          <Empty icon={Globe} title="You have no site with this key">
            <Link href="/settings/sites">See your sites</Link>
          </Empty>
        );
      }}
    </Loaded>
  );
}

function snippet(publicUrl: string, key: string): string {
  return `<script>
  window.$connect = window.$connect || [];
  window.flowWidget = window.flowWidget || { defineFunction: (...a) => $connect.push(["define", "function", a]) };
</script>
<script async src="${publicUrl.replace(/\/$/, "")}/widget.js" data-site="${key}"></script>`;
}

function SiteSettings({ site }: { site: Site }) {
  const { public_url } = useSession();
  const isAdmin = useIsAdmin();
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
      <PageHeader title={site.name} lead={site.origins.join(", ")} />
      <Section
        title="Install"
        lead="Put this on every page. The first script is needed only to declare functions before the widget loads."
      >
        <Copyable label="Snippet" text={snippet(public_url, key)} />
      </Section>
      {isAdmin && (
        <>
          <Section title="General" lead="The widget connects from these origins and no others.">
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
        </>
      )}
    </>
  );
}
