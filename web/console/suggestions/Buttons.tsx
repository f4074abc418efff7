import { Languages, ScrollText, Sparkles } from "lucide-react";
import { useState } from "react";
import { present, useCommands } from "../commands/commands";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { MoreMenu } from "../ui/Menu";
import { LanguagePicker, useMyLanguage } from "./languages";
import { entriesOf, useSuggestion, useSummary } from "./requests";
import { type ReplyTranslation, translateLatest } from "./translation";

interface ButtonsProps {
  conversation: string;
  /** Missing unless the composer shows a reply that could be translated. */
  translation?: ReplyTranslation;
  /** Brings the composer into view where the window shows one pane at a time. */
  onReveal: () => void;
}

/** The composer's buttons for asking the model, and their commands. */
export function SuggestionButtons({ conversation, translation, onReveal }: ButtonsProps) {
  const { member } = useSession();
  const [suggestion, summary] = [useSuggestion(conversation), useSummary(conversation)];
  const [language, setLanguage] = useMyLanguage();
  const [picking, setPicking] = useState<"mine" | "theirs">();
  const close = () => setPicking(undefined);
  const inView = (run: () => unknown) => () => {
    onReveal();
    run();
  };

  const group = "Write";
  const more = present([
    { group, label: "Summarise the conversation", icon: ScrollText, run: inView(summary.ask) },
    {
      group,
      label: `Translate the latest messages into ${language}`,
      icon: Languages,
      run: inView(() => translateLatest(member.id, conversation, entriesOf(conversation), language)),
    },
    !!translation && {
      group,
      label: "Translate my reply into their language",
      icon: Languages,
      run: inView(() => translation.start()),
    },
    !!translation && { group, label: "Translate my reply into…", icon: Languages, run: () => setPicking("theirs") },
    { group, label: "Choose the language that I read…", icon: Languages, run: () => setPicking("mine") },
  ]);
  useCommands([
    { group, label: "Suggest a reply and the next call", icon: Sparkles, keys: "G", run: inView(suggestion.ask) },
    ...more,
  ]);

  return (
    <>
      <Button
        look="quiet"
        icon={Sparkles}
        className="suggest-button"
        aria-label="Suggest"
        busy={suggestion.busy}
        onClick={suggestion.ask}
      >
        <span>Suggest</span>
      </Button>
      <MoreMenu label="Summarise or translate" icon={Languages} items={more} />
      {picking === "mine" && <LanguagePicker label="The language that you read" onPick={setLanguage} onClose={close} />}
      {picking === "theirs" && translation && (
        <LanguagePicker label="Translate your reply into" onPick={translation.start} onClose={close} />
      )}
    </>
  );
}
