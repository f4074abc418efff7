import { api, body } from "../api/client";
import type { Entry } from "../api/types";
import { draftKey, EMPTY_DRAFT } from "../composer/drafts";
import { readKept } from "../sending/kept";
import { useSession } from "../session/session";
import { readStored, updateStored } from "../ui/stored";
import { Slot, useAnswer } from "./answers";

const MOST_AT_ONCE = 20;

/** A text in the member's language, beside one that is not. */
export interface Translated {
  text: string;
  language: string;
  /** The member wrote this, and the visitor got it in `language`. */
  isOriginal?: boolean;
  isShown: boolean;
}

export type Original = { entry: number } | { text: string };

function request(id: string, original: Original, language: string | undefined, signal: AbortSignal) {
  const options = { params: { path: { id } }, body: { ...original, language }, signal };
  return body(api.POST("/conversations/{id}/translations", options));
}

export function translate(slot: Slot<Translated>, conversation: string, original: Original, language: string) {
  return slot.ask(async (signal) => ({ ...(await request(conversation, original, language, signal)), isShown: true }));
}

/** A member's message goes by the id of the act that sent it, which is known before the entry is. */
export const slotName = ({ author, client_id, seq }: Entry) =>
  `translation.${(author.kind === "member" && client_id) || seq}`;

/** One by one, the newest first, until one fails. */
export async function translateLatest(member: string, conversation: string, entries: Entry[], language: string) {
  const messages = entries.filter((entry) => entry.kind === "message" && entry.text?.trim());
  for (const entry of messages.slice(-MOST_AT_ONCE).reverse()) {
    const slot = new Slot<Translated>(member, conversation, slotName(entry));
    const known = readKept<Translated>(slot.key);
    if (known && (known.isOriginal || known.language === language)) slot.set({ ...known, isShown: true });
    else if (!(await translate(slot, conversation, { entry: entry.seq }, language))) return;
  }
}

/** Translates the reply in the composer, in place, and remembers what the member wrote. */
export function useReplyTranslation(conversation: string) {
  const member = useSession().member.id;
  const key = draftKey(member, conversation);
  const { slot, answer, busy, problem } = useAnswer<{ original: string; translated: string; language: string }>(
    conversation,
    "reply",
  );
  const written = () => readStored(key, EMPTY_DRAFT).reply;
  const write = (reply: string) => updateStored(key, EMPTY_DRAFT, (draft) => ({ ...draft, reply }));
  return {
    answer,
    busy,
    problem,
    /** Without a language, into the visitor's. */
    start(language?: string) {
      const before = written();
      const original = before === answer?.translated ? answer.original : before;
      slot.ask(async (signal) => {
        const translation = await request(conversation, { text: original }, language, signal);
        if (written() !== before) throw new Error("You changed the reply meanwhile, so it was left as it is.");
        write(translation.text);
        return { original, translated: translation.text, language: translation.language };
      });
    },
    restore() {
      if (answer) write(answer.original);
      slot.set(undefined);
    },
    forget: () => slot.set(undefined),
    /** The original stays a press away in the thread. */
    noteSent(act: string) {
      if (!answer) return;
      const original = { text: answer.original, language: answer.language, isOriginal: true, isShown: false };
      new Slot<Translated>(member, conversation, `translation.${act}`).set(original);
    },
  };
}

export type ReplyTranslation = ReturnType<typeof useReplyTranslation>;
