import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { FormFrame, useSubmit } from "../ui/Form";
import { Loaded } from "../ui/states";
import { Conflict, Deleted } from "./Conflict";
import { same } from "./changes";
import { conflicts, insist, shown, touch, UNTOUCHED, useDraft, withoutSaved } from "./draft";
import { bind, type Fields, type Values } from "./fields";
import { type Editable, save } from "./save";

interface EditFormProps<Saved extends object, V extends Values> {
  editable: Editable<Saved, V>;
  submit?: string;
  /** What to ask before a save that cannot be undone, if this is one. */
  confirm?: (values: V, saved: Saved) => { title: string; submit: string; text: string } | undefined;
  /** For a form in a dialog. It is called after a save, and after Cancel, which discards the unsaved work. */
  onClose?: () => void;
  children: (fields: Fields<V>, saved: Saved) => ReactNode;
}

/**
 * Edits something that others may be editing too. It sends only what was changed, follows their saves in the other
 * fields, asks which value to keep where both changed one, and keeps unsaved work in this browser.
 */
export function EditForm<Saved extends object, V extends Values>(props: EditFormProps<Saved, V>) {
  const { editable } = props;
  return (
    <Loaded query={editable.source.useSaved()}>
      {(saved) => (saved ? <Editor key={editable.draft} {...props} saved={saved} /> : <Deleted editable={editable} />)}
    </Loaded>
  );
}

function Editor<Saved extends object, V extends Values>(props: EditFormProps<Saved, V> & { saved: Saved }) {
  const { editable, saved, submit = "Save", confirm, onClose, children } = props;
  const [draft, store] = useDraft(editable.draft, editable.secret);
  const { update } = store;
  const [lastSaved, setLastSaved] = useState<V>();
  const [confirming, setConfirming] = useState(false);
  const [timesStopped, setTimesStopped] = useState(0);
  const firstConflict = useRef<HTMLFieldSetElement>(null);
  const theirs = editable.read(saved);
  const values = shown(draft, theirs);
  const contested = conflicts(draft, theirs);
  const isUnsaved = !same(draft, UNTOUCHED);
  const question = contested.length === 0 ? confirm?.(values, saved) : undefined;
  if (confirming && !question) setConfirming(false);

  function finish(values: V) {
    setLastSaved(values);
    onClose?.();
  }

  const saving = useSubmit(async () => {
    const answer = await save(editable, store);
    if (answer) finish(editable.read(answer));
    else setTimesStopped((times) => times + 1);
  });
  useEffect(() => {
    if (timesStopped === 0) return;
    firstConflict.current?.focus({ preventScroll: true });
    firstConflict.current?.scrollIntoView({ block: "center" });
  }, [timesStopped]);

  // A save whose answer was lost, or that another tab made, shows up as the server's values.
  const caughtUp = !saving.busy && !same(draft, withoutSaved(draft, theirs));
  const catchUp = useEffectEvent(() => {
    update((now) => withoutSaved(now, theirs));
    if (!draft.sent || !saving.error) return;
    saving.reset();
    if (same(values, theirs)) finish(theirs);
  });
  useEffect(() => {
    if (caughtUp) catchUp();
  }, [caughtUp]);

  function set(changed: Partial<V>) {
    setLastSaved(undefined);
    update((now) => touch(now, theirs, changed));
  }

  function discard() {
    update(() => UNTOUCHED);
    saving.reset();
    onClose?.();
  }

  function status() {
    if (saving.busy) return "Saving…";
    if (draft.sent) return "Your last save got no answer. It is safe to repeat.";
    if (contested.length > 0) return "Choose which to keep, then save.";
    if (isUnsaved) return "Unsaved changes";
    return lastSaved && same(lastSaved, theirs) ? "Saved." : "";
  }

  return (
    <>
      <FormFrame
        submit={submit}
        busy={saving.busy}
        error={saving.error}
        status={status()}
        idle={!isUnsaved && !onClose}
        beside={(onClose || isUnsaved) && <Button onClick={discard}>{onClose ? "Cancel" : "Discard"}</Button>}
        onSubmit={() => (question ? setConfirming(true) : saving.submit())}
      >
        {children(bind(values, editable.labels, set), saved)}
        {contested.map((field, place) => (
          <Conflict
            key={field}
            ref={place === 0 ? firstConflict : undefined}
            editable={editable}
            field={field}
            mine={values[field]}
            theirs={theirs[field]}
            onKeepMine={() => update((now) => insist(now, theirs, field))}
            onUseTheirs={() => set({ [field]: theirs[field] } as Partial<V>)}
          />
        ))}
      </FormFrame>
      {confirming && question && (
        <ConfirmDialog {...question} action={async () => saving.submit()} onClose={() => setConfirming(false)}>
          {question.text}
        </ConfirmDialog>
      )}
    </>
  );
}
