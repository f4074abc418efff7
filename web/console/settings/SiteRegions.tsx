import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { TextAreaField } from "../ui/Form";
import { Section } from "./parts";

const LABELS = { private: "Private regions", confirm: "Regions where the visitor confirms" };

/** Only a browser can tell whether a selector is valid, and a page that is given a bad one does nothing at all. */
function selectorsIn(text: string, label: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    try {
      if (line) document.createDocumentFragment().querySelector(line);
    } catch {
      throw new Error(`${label}, line ${index + 1}: “${line}” is not a CSS selector.`);
    }
  }
  return lines.filter(Boolean);
}

function regionsOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/regions", { params }));
  return editable({
    draft: `${key}.regions`,
    source: allOf(queryOptions({ queryKey: ["regions", key], queryFn })),
    read: (regions) => ({ private: regions.private.join("\n"), confirm: regions.confirm.join("\n") }),
    write: (values) => ({
      private: selectorsIn(values.private, LABELS.private),
      confirm: selectorsIn(values.confirm, LABELS.confirm),
    }),
    labels: LABELS,
    send: (request) => body(api.POST("/sites/{key}/regions/edits", { params, ...request })),
  });
}

export function SiteRegions({ site }: { site: Site }) {
  return (
    <Section
      title="Protect parts of your pages"
      lead="List CSS selectors, one to a line. They apply to the ready-made functions, and your site need not change."
    >
      <EditForm editable={regionsOf(site.key)}>
        {({ text }) => (
          <>
            <TextAreaField
              {...text("private")}
              hint="Support can neither read nor use anything inside these."
              placeholder=".medical-history"
              spellCheck={false}
            />
            <TextAreaField
              {...text("confirm")}
              hint="The visitor is asked before each action inside these, even when a member makes it."
              placeholder="#close-account"
              spellCheck={false}
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}
