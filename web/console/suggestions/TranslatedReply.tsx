import { useEffect, useEffectEvent } from "react";
import { Button } from "../ui/Button";
import type { ReplyTranslation } from "./translation";

/** Stands in the composer, under a reply that is being translated or has been. */
export function TranslatedReply({ translation, isEmpty }: { translation: ReplyTranslation; isEmpty: boolean }) {
  const { answer, busy, problem, restore, forget } = translation;
  const isLeftOver = isEmpty && (answer !== undefined || problem !== undefined || busy);
  const forgetIt = useEffectEvent(forget);
  useEffect(() => {
    if (isLeftOver) forgetIt();
  }, [isLeftOver]);

  if (busy) {
    return (
      <p className="translated-reply hint translation-mark" role="status">
        Translating… ·{" "}
        <button type="button" onClick={forget}>
          Cancel
        </button>
      </p>
    );
  }
  return (
    <>
      {problem && (
        <p className="composer-problem" role="alert">
          Not translated. {problem}
        </p>
      )}
      {answer && (
        <details className="translated-reply">
          <summary className="hint">Translated into {answer.language}. Show original</summary>
          <p dir="auto">{answer.original}</p>
          <Button small onClick={restore}>
            Go back to the original
          </Button>
        </details>
      )}
    </>
  );
}
