import { useState } from "react";
import { api, body, fileBody, randomId } from "../api/client";
import type { Attachment } from "../api/types";
import { isMessage, isUpload, type Message, type Upload } from "../sending/act";
import { actsOf, change } from "../sending/store";
import { useSession } from "../session/session";
import { updateStored } from "../ui/stored";
import { formatBytes } from "./Attachments";
import { draftKey, EMPTY_DRAFT, useDraft } from "./drafts";

const FILES_PER_MESSAGE = 5;

/** A file takes its place in the draft at once, so a reply that is sent meanwhile waits for it. */
export function useUploads(conversation: string) {
  const [draft, update] = useDraft(conversation);
  const { member, attachment_bytes: limit } = useSession();
  const [refusals, setRefusals] = useState<string[]>([]);

  function obstacleTo(files: File[]): string | undefined {
    if (limit === 0) return "This server takes no attachments.";
    if (draft.writing === "note") return "A note cannot have files.";
    const total = draft.files.length + files.length;
    return total > FILES_PER_MESSAGE ? `A message may have at most ${FILES_PER_MESSAGE} files.` : undefined;
  }

  const failed = draft.writing === "reply" ? draft.files.filter(isUpload).filter(({ problem }) => problem) : [];
  return {
    offered: limit > 0 && draft.writing === "reply",
    /** The reply would lack a file that it seems to have. */
    hasFailed: failed.length > 0,
    problems: [
      ...refusals,
      ...failed.map(({ name, problem }) => `${name} was not attached. ${problem} Remove it to send.`),
    ],
    dismissProblems: () => setRefusals([]),
    add(list: FileList | null) {
      const files = [...(list ?? [])];
      const obstacle = obstacleTo(files);
      if (obstacle) return setRefusals([obstacle]);
      const tooLarge = files.filter(({ size }) => size > limit);
      setRefusals(
        tooLarge.map(({ name }) => `${name} was not attached. A file may have at most ${formatBytes(limit)}.`),
      );
      for (const file of files.filter((file) => !tooLarge.includes(file))) {
        const place: Upload = { id: randomId(), name: file.name, uploading: true };
        update((draft) => ({ ...draft, files: [...draft.files, place] }));
        upload(file, member.id, conversation, place);
      }
    },
  };
}

async function upload(file: File, member: string, conversation: string, place: Upload) {
  /** By now its place may be in a message that has left the composer. */
  function settle(outcome: Attachment | Upload) {
    const put = (files: Message["files"]) => files.map((one) => (one.id === place.id ? outcome : one));
    updateStored(draftKey(member, conversation), EMPTY_DRAFT, (draft) => ({ ...draft, files: put(draft.files) }));
    for (const act of actsOf({ member, conversation }).filter(isMessage)) {
      change(act, { deed: { ...act.deed, files: put(act.deed.files) } });
    }
  }
  const interrupt = () => settle({ ...place, problem: "The page was closed while it was uploading." });
  addEventListener("pagehide", interrupt);
  try {
    const params = { query: { name: file.name, conversation } };
    settle(await body(api.POST("/attachments", { params, ...fileBody(file, "application/octet-stream") })));
  } catch (error) {
    settle({ ...place, problem: (error as Error).message });
  }
  removeEventListener("pagehide", interrupt);
}
