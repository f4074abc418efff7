import "./suggestions.css";
import { Languages } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import type { Entry } from "../api/types";
import { Button } from "../ui/Button";
import { useAnswer } from "./answers";
import { useMyLanguage } from "./languages";
import { type Original, slotName, type Translated, translate } from "./translation";

/** The conversation whose entries can be translated, if its site has suggestions. */
export const TranslatesIn = createContext<string | undefined>(undefined);

type Render = (text: string) => ReactNode;

export function TranslatableEntry({ entry, text, children }: { entry: Entry; text: string; children: Render }) {
  const conversation = use(TranslatesIn);
  if (!conversation) return children(text);
  return (
    <Translatable conversation={conversation} name={slotName(entry)} original={{ entry: entry.seq }} text={text}>
      {children}
    </Translatable>
  );
}

interface TranslatableProps {
  conversation: string;
  /** Of the slot that keeps its translation. */
  name: string;
  original: Original;
  text: string;
  children: Render;
}

/** A text that one press puts into the member's language, and another takes back. */
export function Translatable({ conversation, name, original, text, children }: TranslatableProps) {
  const { slot, answer, busy, problem } = useAnswer<Translated>(conversation, name);
  const [language] = useMyLanguage();
  const known = answer?.isOriginal || answer?.language === language ? answer : undefined;
  const toggle = () => known && slot.set({ ...known, isShown: !known.isShown });
  const [state, action] = known ? describe(known) : [];
  return (
    <>
      <div className="translatable">
        {children(known?.isShown ? known.text : text)}
        <Button
          look="quiet"
          small
          icon={Languages}
          busy={busy}
          aria-label={action ?? `Translate into ${language}`}
          onClick={known ? toggle : () => translate(slot, conversation, original, language)}
        />
      </div>
      {known && (
        <p className="hint translation-mark">
          {state} · {/* The keyboard has the button above, which keeps the focus. */}
          <button type="button" tabIndex={-1} aria-hidden onClick={toggle}>
            {action}
          </button>
        </p>
      )}
      {problem && (
        <p className="suggestion-problem" role="alert">
          Not translated. {problem}
        </p>
      )}
    </>
  );
}

function describe({ isOriginal, isShown, language }: Translated): [state: string, action: string] {
  if (isOriginal) return isShown ? ["As you wrote it", "Show what was sent"] : [`Sent in ${language}`, "Show original"];
  return isShown ? ["Translated by the AI", "Show original"] : ["Original", "Show translation"];
}
