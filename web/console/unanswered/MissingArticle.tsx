import { Sparkles, Undo2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Site, UnansweredGroup, UnansweredQuestion } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import type { Fields } from "../editing/fields";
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
              {formatTime(question.asked_at, "day")}: {question.text.slice(0, 60)}
            </option>
          ))}
        </SelectField>
      )}
      <blockquote className="muted" dir="auto">
        {chosen.member_answer}
      </blockquote>
      <div className="unanswered-actions">
        <Button small icon={Sparkles} busy={drafting.busy} onClick={() => drafting.submit()}>
          Draft it from this answer
        </Button>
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
