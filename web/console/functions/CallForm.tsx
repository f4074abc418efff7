import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type KeyboardEvent, type SubmitEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { refresh } from "../api/cache";
import { api, body, isRefusal, randomId } from "../api/client";
import type { FieldError, Manifest } from "../api/types";
import { CallCard } from "../calls/CallCard";
import { Waiting } from "../calls/Waiting";
import { Button } from "../ui/Button";
import { isObject, type JsonObject } from "../ui/json";
import { Segmented } from "../ui/Segmented";
import { Failure, Notice } from "../ui/states";
import { blankDraft, type Draft, readDraft } from "./form/draft";
import { placeErrors, unfinishedInputs } from "./form/errors";
import { RootView, switchJson } from "./form/FieldView";
import { rootField } from "./form/fields";
import { useOwnCall } from "./ownCall";

interface CallFormProps {
  conversation: string;
  manifest: Manifest;
  /** Why the function cannot be run now, if it cannot. */
  obstacle: string | undefined;
  /** Asks for the focus in the first field, or on Run, as soon as the function can be run. */
  wantsFocus: boolean;
  onFocused: () => void;
}

function reveal(outcome: HTMLElement | null) {
  outcome?.scrollIntoView({ block: "nearest" });
}

/** Its state belongs to one schema: give it a new key when that changes. */
export function CallForm({ conversation, manifest, obstacle, wantsFocus, onFocused }: CallFormProps) {
  const [field] = useState(() => rootField(manifest.parameters ?? {}));
  const [draft, setDraft] = useState(() => blankDraft(field, true));
  const [errors, setErrors] = useState<FieldError[]>([]);
  const form = useRef<HTMLFormElement>(null);
  const obstacleId = useId();

  useEffect(() => {
    if (!wantsFocus || obstacle) return;
    form.current?.querySelector<HTMLElement>("input, textarea, select, [type=submit]")?.focus();
    onFocused();
  }, [wantsFocus, obstacle, onFocused]);

  const call = useMutation({
    mutationFn: ({ key, values }: { key: string; values: JsonObject; afterSeq: number }) =>
      body(
        api.POST("/conversations/{id}/calls", {
          params: { path: { id: conversation } },
          headers: { "Idempotency-Key": key },
          body: { name: manifest.name, arguments: values },
        }),
      ),
    onSuccess: ({ error }) => error?.fields && showErrors(error.fields),
    onSettled: () => void refresh(["entries", conversation]),
  });
  const { ownCall, lastSeq } = useOwnCall(conversation, manifest.name, call.variables?.afterSeq);
  // The answer is lost when the server restarts, and the thread then tells that a waiting call never ran.
  const ended = call.data ?? (call.isError && ownCall?.status === "refused" ? ownCall : undefined);

  function showErrors(found: FieldError[]) {
    flushSync(() => setErrors(found));
    form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }

  function edit(next: Draft, path: string) {
    setDraft(next);
    setErrors(errors.filter((error) => !`${error.path}/`.startsWith(`${path}/`)));
  }

  function run(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (obstacle || call.isPending) return;
    call.reset();
    const { value = {}, errors: unreadable } = readDraft(field, true, draft, "");
    const found = [...unfinishedInputs(event.currentTarget), ...unreadable];
    if (found.length > 0) return showErrors(found);
    if (!isObject(value)) return showErrors([{ path: "", message: "The arguments must be a JSON object." }]);
    setErrors([]);
    call.mutate({ key: randomId(), values: value, afterSeq: lastSeq });
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key === "Escape" && !event.nativeEvent.isComposing) (event.target as HTMLElement).blur();
    if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.requestSubmit();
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
      {draft.kind === "group" && draft.values.size === 0 && <p className="hint">It takes no arguments.</p>}
      <RootView {...editing} errors={placeErrors(errors, draft)} />
      <div className="call-form-actions">
        <Button
          type="submit"
          look="primary"
          icon={Play}
          busy={call.isPending}
          disabled={!!obstacle}
          aria-describedby={obstacleId}
        >
          Run
        </Button>
        {field.kind !== "json" && (
          <Segmented
            label="Edit arguments as"
            options={{ form: "Form", json: "JSON" }}
            value={draft.kind === "json" ? "json" : "form"}
            onChange={() => switchJson({ ...editing, required: true, path: "" })}
          />
        )}
      </div>
      {obstacle && (
        <p className="hint" id={obstacleId}>
          {obstacle}
        </p>
      )}
      <div className="call-form-outcome" role="status">
        {ownCall && <Waiting key={ownCall.id} call={ownCall} className="call-form-waiting" />}
        {ended && (
          <div ref={ended.error?.fields ? undefined : reveal}>
            <CallCard call={ended} outcomeOnly />
          </div>
        )}
        {isRefusal(call.error) && <Failure error={call.error} />}
        {call.isError && !isRefusal(call.error) && !ended && (
          <Notice tone="warning">
            <p>
              <strong>May have run.</strong> {call.error.message} Sending the same call again never runs it twice.
            </p>
            <Button small onClick={() => call.mutate(call.variables)}>
              Send again
            </Button>
          </Notice>
        )}
      </div>
    </form>
  );
}
