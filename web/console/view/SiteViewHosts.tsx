import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Section } from "../settings/parts";
import { TextAreaField } from "../ui/Form";
import { isExact, viewHostsQuery } from "./hosts";

/** A bare name will do, and so will the address of one of the host's pictures. */
function hostsIn(text: string): string[] {
  const hosts = text.split("\n").flatMap((typed, index) => {
    const line = typed.trim();
    if (!line) return [];
    const url = line.includes("://") ? line : `https://${line}`;
    if (URL.canParse(url) && isExact(new URL(url).origin)) return new URL(url).origin;
    throw new Error(`Line ${index + 1}: “${line}” is not one exact host, such as cdn.example.com.`);
  });
  return [...new Set(hosts)];
}

const hostsOf = (key: string) =>
  editable({
    draft: `${key}.view-hosts`,
    source: allOf(viewHostsQuery(key)),
    read: ({ hosts }) => ({ hosts: hosts.join("\n") }),
    write: ({ hosts }) => ({ hosts: hostsIn(hosts) }),
    labels: { hosts: "Other hosts" },
    send: (request) => body(api.POST("/sites/{key}/live-view/edits", { params: { path: { key } }, ...request })),
  });

export function SiteViewHosts({ site }: { site: Site }) {
  const own = site.origins.filter(isExact);
  return (
    <Section
      title="Pictures in a live view"
      lead="A live copy of a visitor's page loads pictures, fonts and stylesheets only from hosts that you trust."
    >
      <EditForm editable={hostsOf(site.key)}>
        {({ text }) => (
          <TextAreaField
            {...text("hosts")}
            hint={`One to a line. ${
              own.length > 0
                ? `Allowed already: ${own.join(", ")}.`
                : "List the site's own too: an origin with * does not count."
            }`}
            placeholder="https://cdn.example.com"
            spellCheck={false}
          />
        )}
      </EditForm>
    </Section>
  );
}
