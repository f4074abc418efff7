import type { ReactNode } from "react";
import { isRefusal, randomId } from "../api/client";
import { Button } from "../ui/Button";
import { FormFrame, useSubmit } from "../ui/Form";
import { same } from "./changes";
import { type Draft, shown, touch, UNTOUCHED, useDraft } from "./draft";
import { bind, type Fields, type Labels, type Values } from "./fields";

interface CreateFormProps<V extends Values, Created> {
  /** Names the unsaved work, as an `Editable`'s does. */
  draft: string;
  secret?: boolean;
  blank: V;
  labels: Labels<V>;
  /** The headers hold the idempotency key, and must go with the request. */
  send: (values: V, headers: Record<string, string>) => Promise<Created>;
  submit: string;
  onCreated: (created: Created) => void;
  /** The unsaved work is discarded first. */
  onCancel: () => void;
  children: (fields: Fields<V>) => ReactNode;
}

/** `unanswered` is the key of a try that may have arrived. */
type NewDraft = Draft & { unanswered?: string };

/** Adds something once, whatever becomes of the answer, and keeps unsaved work in this browser. */
export function CreateForm<V extends Values, Created>(props: CreateFormProps<V, Created>) {
  const { blank, labels, send, submit, onCreated, onCancel, children } = props;
  const [draft, { update }] = useDraft<NewDraft>(props.draft, props.secret);
  const values = shown(draft, blank);

  const creating = useSubmit(async () => {
    const key = draft.unanswered ?? randomId();
    update((now) => ({ ...now, unanswered: key }));
    const created = await send(values, { "Idempotency-Key": key }).catch((error) => {
      if (!isRefusal(error)) throw error;
      const hadArrived = error.code === "idempotency_key_reused";
      if (!draft.unanswered || hadArrived || error.code === "already_created") update(({ touched }) => ({ touched }));
      if (!hadArrived) throw error;
      throw new Error(
        `Your earlier try did arrive, without the changes since. Cancel, or press ${submit} to add another.`,
      );
    });
    update(() => UNTOUCHED);
    onCreated(created);
  });

  function cancel() {
    update(() => UNTOUCHED);
    onCancel();
  }

  function status() {
    if (creating.busy) return "Saving…";
    if (draft.unanswered) return "Your last try got no answer. It is safe to repeat.";
    return same(draft, UNTOUCHED) ? "" : "Unsaved changes";
  }

  return (
    <FormFrame
      submit={submit}
      busy={creating.busy}
      error={creating.error}
      status={status()}
      beside={<Button onClick={cancel}>Cancel</Button>}
      onSubmit={() => creating.submit()}
    >
      {children(bind(values, labels, (changed) => update((now) => touch(now, blank, changed))))}
    </FormFrame>
  );
}
