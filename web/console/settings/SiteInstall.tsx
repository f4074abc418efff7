import type { Site } from "../api/types";
import { useSession } from "../session/session";
import { Copyable } from "../ui/Copyable";
import { useStored } from "../ui/stored";
import { Section } from "./parts";
import { ReadyMadeChoices } from "./ReadyMadeChoices";

function snippet(publicUrl: string, key: string, functions: string[]): string {
  const attribute = functions.length > 0 ? `\n  data-functions="${functions.join(" ")}"` : "";
  return `<script>
  window.$connect = window.$connect || [];
  window.flowWidget = window.flowWidget || { defineFunction: (...a) => $connect.push(["define", "function", a]) };
</script>
<script async src="${publicUrl.replace(/\/$/, "")}/widget.js" data-site="${key}"${attribute}></script>`;
}

const FIRST_FUNCTION = `<script>
  flowWidget.defineFunction({
    name: "get_page_title",
    description: "The title of the page that the visitor is on.",
    handler: () => document.title,
  });
</script>`;

export function SiteInstall({ site }: { site: Site }) {
  const [functions, setFunctions] = useStored<string[]>(`snippet.${site.key}`, []);
  return (
    <>
      <Section
        title="The snippet"
        lead="Put this on every page. The first script is needed only to declare functions before the widget loads."
      >
        <Copyable label="Snippet" text={snippet(useSession().public_url, site.key, functions)} />
        <ReadyMadeChoices chosen={functions} onChange={(chosen) => setFunctions(() => chosen)} />
      </Section>
      <Section
        title="Declare a function"
        lead="Put this after the snippet. Your team can then run it from a conversation."
      >
        <Copyable label="Example" text={FIRST_FUNCTION} />
      </Section>
    </>
  );
}
