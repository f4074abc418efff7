import { useState } from "react";
import { api, body, fileBody } from "../api/client";
import { useSession } from "../session/session";
import { formatBytes } from "./Attachments";
import { useDraft } from "./drafts";

const FILES_PER_MESSAGE = 5;

/** Uploads files into a conversation's draft. An upload finishes even if the member moves to another conversation. */
export function useUploads(conversation: string) {
  const [draft, update] = useDraft(conversation);
  const limit = useSession().attachment_bytes;
  const [underWay, setUnderWay] = useState(0);
  const [problems, setProblems] = useState<string[]>([]);

  async function upload(file: File) {
    setUnderWay((count) => count + 1);
    try {
      if (file.size > limit) throw new Error(`A file may have at most ${formatBytes(limit)}.`);
      const params = { query: { name: file.name } };
      const stored = await body(api.POST("/attachments", { params, ...fileBody(file, "application/octet-stream") }));
      update((draft) => ({ ...draft, attachments: [...draft.attachments, stored] }));
    } catch (error) {
      setProblems((all) => [...all, `${file.name} was not attached. ${(error as Error).message}`]);
    }
    setUnderWay((count) => count - 1);
  }

  function obstacleTo(files: File[]): string | undefined {
    if (limit === 0) return "This server takes no attachments.";
    if (draft.note) return "A note cannot have files.";
    const total = draft.attachments.length + underWay + files.length;
    return total > FILES_PER_MESSAGE ? `A message may have at most ${FILES_PER_MESSAGE} files.` : undefined;
  }

  return {
    offered: limit > 0 && !draft.note,
    underWay,
    problems,
    dismissProblems: () => setProblems([]),
    add(list: FileList | null) {
      const files = [...(list ?? [])];
      const obstacle = obstacleTo(files);
      setProblems(obstacle ? [obstacle] : []);
      if (!obstacle) files.forEach(upload);
    },
  };
}
