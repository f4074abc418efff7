// An act is something that a member has told the console to do in a conversation. It is stored before it is sent, and
// its id goes with every try, so the server does it once however often it arrives.

import type { Attachment, CallStatus, Priority, TagChanges } from "../api/types";
import type { JsonObject } from "../ui/json";

/** A file on its way to the server. */
export interface Upload {
  id: string;
  name: string;
  uploading: true;
  problem?: string;
}

export interface Message {
  kind: "message";
  text: string;
  note: boolean;
  files: (Attachment | Upload)[];
}

export type Deed =
  | Message
  /** A sensitive call's arguments are kept apart, in memory. `suggestion` is the id of one that a model proposed. */
  | { kind: "call"; name: string; suggestion?: string; arguments?: JsonObject }
  | { kind: "join" | "leave" | "resolve" | "undo-resolve" | "reopen" | "wake" }
  /** With `ifStill`, which an undo has, an assignee or a priority is replaced only while it is that one. */
  | { kind: "assign"; member: string | null; ifStill?: string | null }
  | { kind: "priority"; priority: Priority; ifStill?: Priority }
  | ({ kind: "tags" } & TagChanges)
  | { kind: "snooze"; until: string }
  | { kind: "approve" | "deny" | "cancel"; call: string };

export interface Act<D extends Deed = Deed> {
  id: string;
  member: string;
  conversation: string;
  deed: D;
  /** Its place among the others. */
  order: number;
  /** When the member last asked for it. */
  pressedAt: number;
  /** The last entry that they had seen by then. */
  seen?: number;
  /** The press that it shares with acts in other conversations: when that was, and how to tell of it and take it back. */
  batch?: { at: number; verb: string; undo?: Deed };
  /** `running` is for a call that the server has taken and that has not ended. */
  state: "unsent" | "failed" | "running" | "done";
  /** The tab that sends it. Any other may once `until` has passed. */
  held?: { tab: string; until: number };
  /** Why the last try did not succeed. */
  problem?: string;
  /** The act whose failure stopped this one too. */
  behind?: string;
  /** A try went unanswered, so it may have been done. */
  unsure?: boolean;
  /** The call that it made. */
  call?: string;
  /** How that call ended, if badly, until the member has seen it. */
  unseenOutcome?: CallStatus;
}

/** As long as the server lets a resolve be undone. */
export const UNDO_WITHIN_MS = 10 * 60_000;

export const isUpload = (file: Attachment | Upload): file is Upload => "uploading" in file;
export const isMessage = (act: Act): act is Act<Message> => act.deed.kind === "message";
export const isUnfinished = ({ state }: Act) => state === "unsent" || state === "running";

/** The call that it decides on. */
export const decidesOn = ({ deed }: Act) => ("call" in deed ? deed.call : undefined);

/** Acts in one lane go one at a time, in order. A word on a waiting call cannot queue behind a slow reply. */
export const laneOf = (act: Act) => decidesOn(act) ?? act.conversation;

export function isTroubled({ state, problem, unseenOutcome }: Act): boolean {
  return state === "done" ? unseenOutcome !== undefined : problem !== undefined;
}
