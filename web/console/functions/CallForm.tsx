import { Play } from "lucide-react";
import { type KeyboardEvent, type SubmitEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Conversation, FieldError, Manifest } from "../api/types";
import { ActButton } from "../sending/ActButton";
import { useSend } from "../sending/acts";
import { useCalls, useLastCall } from "../sending/calls";
import { useSession } from "../session/session";
import { isObject } from "../ui/json";
import { Segmented } from "../ui/Segmented";
import { CallProgress } from "./CallProgress";
import { type Draft, readDraft } from "./form/draft";
import { placeErrors, unfinishedInputs } from "./form/errors";
import { RootView, switchJson } from "./form/FieldView";
import { rootField } from "./form/fields";
import { type Proposal, useFormDraft } from "./kept";

interface CallFormProps {
  conversation: Conversation;
  manifest: Manifest;
  /** Why the function cannot be run now, if it cannot. */
  obstacle: string | undefined;
  /** Asks for the focus in the first field, or on Run, as soon as the function can be run. */
  onFocused?: () => void;
  /** A model's proposal, with which the form starts. */
  suggestion?: Proposal;
}

/** Its state belongs to one schema: give it a new key when that changes. */
export function CallForm({ conversation, manifest, obstacle, onFocused, suggestion }: CallFormProps) {
  const [field] = useState(() => rootField(manifest.parameters ?? {}));
  const [draft, setDraft] = useFormDraft(conversation.id, manifest, field, suggestion);
  const [errors, setErrors] = useState<FieldError[]>([]);
  const form = useRef<HTMLFormElement>(null);
  const hintId = useId();

  useEffect(() => {
    if (!onFocused || obstacle) return;
    form.current?.querySelector<HTMLElement>("input, textarea, select, [type=submit]")?.focus();
    onFocused();
  }, [obstacle, onFocused]);

  const { member } = useSession();
  const joins = !obstacle && !conversation.members.some(({ id }) => id === member.id);
  const hint = obstacle ?? (joins && conversation.with_ai && "Joining takes over from the flow.");
  const send = useSend(conversation.id);
  const call = useCalls(conversation.id);
  const { busy } = useLastCall(conversation.id, manifest.name, suggestion?.id);
  const { value = {}, errors: unreadable } = readDraft(field, true, draft, "");

  function showErrors(found: FieldError[]) {
    flushSync(() => setErrors(found));
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }

  function edit(next: Draft, path: string) {
    setDraft(next);
    setErrors(errors.filter((error) => !`${error.path}/`.startsWith(`${path}/`)));
  }

  async function run(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (obstacle || busy) return;
    const found = [...unfinishedInputs(event.currentTarget), ...unreadable];
    if (found.length > 0) return showErrors(found);
    if (!isObject(value)) return showErrors([{ path: "", message: "The arguments must be a JSON object." }]);
    setErrors([]);
    if (joins) send({ kind: "join" });
    const faults = (await call(manifest.name, value, suggestion?.id))?.error?.fields;
    if (faults) showErrors(faults);
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key === "Escape" && !event.nativeEvent.isComposing) (event.target as HTMLElement).blur();
    const isHeld = event.repeat && !event.shiftKey;
    if (event.key !== "Enter" || !(isHeld || event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isHeld) event.currentTarget.requestSubmit();
  }

  const editing = { field, draft, onChange: edit, onErrors: showErrors };
  return (
    <form
      ref={form}
      className="call-form"
      aria-label={manifest.name}
      noValidate
      autoComplete="off"
      onSubmit={run}
      onKeyDownCapture={onKeyDown}
    >
      {draft.kind === "group" && draft.values.length === 0 && <p className="hint">It takes no arguments.</p>}
      <RootView {...editing} errors={placeErrors(errors, draft)} />
      <div className="call-form-actions">
        <ActButton
          subject={JSON.stringify(value)}
          type="submit"
          look="primary"
          icon={Play}
          busy={busy}
          disabled={!!obstacle}
          aria-describedby={hintId}
        >
          {joins ? "Join and run" : "Run"}
        </ActButton>
        {field.kind !== "json" && (
          <Segmented
            label="Edit arguments as"
            options={{ form: "Form", json: "JSON" }}
            value={draft.kind === "json" ? "json" : "form"}
            onChange={() => switchJson({ ...editing, required: true, path: "" })}
          />
        )}
      </div>
      {hint && (
        <p className="hint" id={hintId}>
          {hint}
        </p>
      )}
      <CallProgress conversation={conversation.id} name={manifest.name} suggestion={suggestion?.id} />
    </form>
  );
}
