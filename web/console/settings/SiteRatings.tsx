import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { CheckField } from "../ui/Form";
import { Section } from "./parts";

function ratingsOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/ratings", { params }));
  return editable({
    draft: `${key}.ratings`,
    source: allOf(queryOptions({ queryKey: ["ratings", key], queryFn })),
    read: (ratings) => ratings,
    write: (values) => values,
    labels: {
      after_ai_answers: "Ask after the AI agent's answers",
      after_resolving: "Ask when a member resolves a conversation",
    },
    send: (request) => body(api.POST("/sites/{key}/ratings/edits", { params, ...request })),
  });
}

export function SiteRatings({ site }: { site: Site }) {
  return (
    <Section
      title="Ratings"
      lead="Visitors say with one press whether they were helped, and can add a comment. You see it in the conversation and in Reports."
    >
      <EditForm editable={ratingsOf(site.key)}>
        {({ check }) => (
          <>
            <CheckField
              {...check("after_ai_answers")}
              hint="After its first answer, and then after every third. A visitor who says No is offered a person."
            />
            <CheckField
              {...check("after_resolving")}
              hint="Only if a person has replied in the last 7 days. By e-mail or Telegram, the question is one more message."
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}
