import { useEffect, useEffectEvent } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Attachment, Entry } from "../api/types";
import { useSession } from "../session/session";
import { forgetStored, useStored } from "../ui/stored";

export interface Draft {
  text: string;
  note: boolean;
  attachments: Attachment[];
}

/** A message that has left the composer and is not yet in the thread. */
export interface Outgoing extends Draft {
  client_id: string;
  failure?: string;
}

export function useDraft(conversation: string) {
  return useStored<Draft>(`drafts.${useSession().member.id}.${conversation}`, {
    text: "",
    note: false,
    attachments: [],
  });
}

/** All of them, or those under `MEMBER.CONVERSATION`. */
export function forgetDrafts(under = "") {
  forgetStored(`drafts.${under}`);
}

/** The ids that this page has sent. Any other message in an outbox was left by an earlier one. */
const attempted = new Set<string>();
/** Messages go one at a time, so that they arrive in the order written. */
let sending = Promise.resolve();

/** Keeps each message, across reloads too, until the thread shows it. A retry has the same id and makes one entry. */
export function useOutbox(conversation: string, entries: Entry[]) {
  const [stored, update] = useStored<Outgoing[]>(`drafts.${useSession().member.id}.${conversation}.outbox`, []);

  function mark(id: string, failure: string | undefined) {
    update((all) => all.map((message) => (message.client_id === id ? { ...message, failure } : message)));
  }

  async function post({ text, note, attachments, client_id }: Outgoing) {
    try {
      const params = { path: { id: conversation } };
      const message = { text, note, attachments: attachments.map(({ id }) => id), client_id };
      await body(api.POST("/conversations/{id}/messages", { params, body: message }));
      refresh(["entries", conversation]);
      refresh(["conversation", conversation]);
    } catch (error) {
      mark(client_id, (error as Error).message);
    }
  }

  const arrived = new Set(entries.map((entry) => entry.client_id));
  const waiting = stored.filter((message) => !arrived.has(message.client_id));
  const dropArrived = useEffectEvent(() => update((all) => all.filter((message) => !arrived.has(message.client_id))));
  const someArrived = waiting.length < stored.length;
  useEffect(() => {
    if (someArrived) dropArrived();
  }, [someArrived]);

  return {
    messages: waiting.map((message) =>
      message.failure || attempted.has(message.client_id)
        ? message
        : { ...message, failure: "Sending was interrupted." },
    ),
    send(message: Outgoing) {
      attempted.add(message.client_id);
      update((all) => (all.some(({ client_id }) => client_id === message.client_id) ? all : [...all, message]));
      mark(message.client_id, undefined);
      sending = sending.then(() => post(message));
    },
    discard(message: Outgoing) {
      update((all) => all.filter(({ client_id }) => client_id !== message.client_id));
    },
  };
}
