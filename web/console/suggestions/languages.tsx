import { useSession } from "../session/session";
import { Picker } from "../ui/Picker";
import { useStored } from "../ui/stored";

const TAGS =
  `ar bg bn ca cs da de el en es et fa fi fil fr he hi hr hu id it ja ko lt lv ms nl no pl pt ro ru sk sl sr sv sw ta th
  tr uk ur vi zh-Hans zh-Hant`.split(/\s+/);

// A small model knows a language better by its English name than by its tag.
const names = new Intl.DisplayNames("en", { type: "language" });
const nameOf = (tag: string) => names.of(tag) ?? tag;

/** The one in which this member reads summaries and translations: their browser's, until they choose. */
export function useMyLanguage() {
  const ofBrowser = nameOf(navigator.language.match(/^[a-z]{2,3}\b/)?.[0] ?? "en");
  const [chosen, update] = useStored<string | null>(`language.${useSession().member.id}`, null);
  return [chosen ?? ofBrowser, (language: string) => update(() => language)] as const;
}

interface LanguagePickerProps {
  label: string;
  onPick: (language: string) => void;
  onClose: () => void;
}

export function LanguagePicker({ label, onPick, onClose }: LanguagePickerProps) {
  const choices = TAGS.map(nameOf)
    .sort()
    .map((language) => ({ group: label, label: language, run: () => onPick(language) }));
  return <Picker label={label} placeholder="Type a language…" choices={choices} onClose={onClose} />;
}
