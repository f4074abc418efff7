import type { Act, Message } from "../sending/act";
import { keyOf } from "../sending/store";
import { useSession } from "../session/session";
import { useStored } from "../ui/stored";

/** A reply and a note each have their own text, so that no slip of a key shows a note to the visitor. */
export interface Draft {
  writing: "reply" | "note";
  reply: string;
  note: string;
  /** The reply's. */
  files: Message["files"];
  /** The id of a message that was taken back here, and that may have arrived all the same. */
  takenBack?: { reply?: string; note?: string };
}

export const EMPTY_DRAFT: Draft = { writing: "reply", reply: "", note: "", files: [] };

export const draftKey = (member: string, conversation: string) => keyOf({ member, conversation }, "composer");

export function useDraft(conversation: string) {
  return useStored(draftKey(useSession().member.id, conversation), EMPTY_DRAFT);
}

/** Puts a message that was not sent back in the composer, ahead of what has been written since. */
export function withMessage(draft: Draft, { id, unsure, deed: { text, note, files } }: Act<Message>): Draft {
  const writing = note ? "note" : "reply";
  const joined = [text, draft[writing]].filter(Boolean).join("\n");
  const takenBack = unsure ? { ...draft.takenBack, [writing]: id } : draft.takenBack;
  return { ...draft, takenBack, writing, [writing]: joined, files: [...files, ...draft.files] };
}
