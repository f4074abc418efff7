import { useQuery } from "@tanstack/react-query";
import { Sparkles, Undo2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Site, UnansweredGroup, UnansweredQuestion } from "../api/types";
import { checklistQuery } from "../checklist/queries";
import { CreateForm } from "../editing/CreateForm";
import type { Fields } from "../editing/fields";
import { versionQuery } from "../flows/queries";
import { ArticleFields, type ArticleValues, articleDraft, newArticle } from "../knowledge/ArticleDialog";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { SelectField, useSubmit } from "../ui/Form";
import { Failure, Notice } from "../ui/states";
import { formatTime } from "../ui/time";
import { setDismissed } from "./queries";
import { oldestOf, placeOf } from "./words";

const MOST_ANSWERS = 10;

/** Saving the article dismisses the questions that it is for. */
export function MissingArticle({ site, group, onClose }: { site: Site; group: UnansweredGroup; onClose: () => void }) {
  const article = newArticle(site.key);
  async function send(values: ArticleValues, headers: Record<string, string>) {
    await article.send(values, headers);
    refresh(["articles", site.key]);
    await setDismissed(site.key, group, true);
  }
  const answered = group.questions.filter(({ member_answer }) => member_answer !== null).slice(0, MOST_ANSWERS);
  return (
    <Dialog title="Write the missing article" wide onClose={onClose}>
      <CreateForm
        {...article}
        draft={articleDraft(site.key, placeOf(oldestOf(group)))}
        send={send}
        submit="Save"
        onCreated={onClose}
        onCancel={onClose}
      >
        {(fields) => (
          <>
            <div className="unanswered-material">
              <strong className="unanswered-text" dir="auto">
                {group.question}
              </strong>
              {answered.length > 0 ? (
                <Drafting siteKey={site.key} answered={answered} fields={fields} />
              ) : (
                <p className="hint">Once a member has answered it in a conversation, a model can draft the article.</p>
              )}
            </div>
            <ArticleFields {...fields} />
            <UnusedArticles siteKey={site.key} />
          </>
        )}
      </CreateForm>
    </Dialog>
  );
}

interface DraftingProps {
  siteKey: string;
  answered: UnansweredQuestion[];
  fields: Fields<ArticleValues>;
}

function Drafting({ siteKey: key, answered, fields }: DraftingProps) {
  const [place, setPlace] = useState<string>();
  const chosen = answered.find((question) => placeOf(question) === place) ?? (answered[0] as UnansweredQuestion);
  const lacksModel = useQuery(checklistQuery(key)).data?.model === false;
  const [replaced, setReplaced] = useState<Partial<ArticleValues>>();
  // The answer comes later, when the member may have typed more or cancelled.
  const latest = useLatest(fields);
  const drafting = useSubmit(async () => {
    const { conversation, seq } = chosen;
    const params = { path: { key } };
    const draft = await body(api.POST("/sites/{key}/article-drafts", { params, body: { conversation, seq } }));
    if (!latest.current) return;
    const { title, text } = latest.current.values;
    setReplaced({ title, text });
    latest.current.set({ title: draft.title || title, text: draft.text });
  });
  function undo() {
    fields.set(replaced ?? {});
    setReplaced(undefined);
  }
  return (
    <>
      {answered.length > 1 && (
        <SelectField
          label="The team's answer"
          value={placeOf(chosen)}
          onChange={({ target }) => setPlace(target.value)}
        >
          {answered.map((question) => (
            <option key={placeOf(question)} value={placeOf(question)}>
              {formatTime(question.asked_at, "day")}: {question.member_answer?.slice(0, 80)}
            </option>
          ))}
        </SelectField>
      )}
      <blockquote className="muted" dir="auto">
        {chosen.member_answer}
      </blockquote>
      <div className="unanswered-actions">
        {lacksModel ? (
          <p className="hint">Once the site has a model, it can draft the article from this answer.</p>
        ) : (
          <Button small icon={Sparkles} busy={drafting.busy} onClick={() => drafting.submit()}>
            Draft it from this answer
          </Button>
        )}
        {(replaced?.title || replaced?.text) && (
          <Button small look="quiet" icon={Undo2} onClick={undo}>
            Bring back my text
          </Button>
        )}
      </div>
      <Failure error={drafting.error} />
      <div role="status">
        {replaced && (
          <Notice tone="warning">
            A model wrote this. Before you save it, check its facts, and that nothing in it is about this one visitor.
          </Notice>
        )}
      </div>
    </>
  );
}

/** An article mends nothing if the AI agent never looks for it. */
function UnusedArticles({ siteKey: key }: { siteKey: string }) {
  const { data: version } = useQuery({
    queryKey: ["published-version", key],
    queryFn: async () => (await body(api.GET("/sites/{key}/flow", { params: { path: { key } } }))).published_version,
  });
  const flow = useQuery(versionQuery(key, version ?? undefined)).data;
  if (!flow || flow.nodes.some(({ type }) => type === "knowledge")) return null;
  return (
    <Notice>
      The published flow does not search articles, so it will not find this one. Turn that on under Sources, on the{" "}
      <Link href={`/sites/${key}/agent`}>AI agent</Link> page.
    </Notice>
  );
}

/** Undefined once the component has gone. */
function useLatest<T>(value: T) {
  const latest = useRef<T>(undefined);
  useEffect(() => {
    latest.current = value;
    return () => {
      latest.current = undefined;
    };
  });
  return latest;
}
