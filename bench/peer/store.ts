// The peer's storage: Pagehand's own database file, tables and indexes, with the same durability.

import { hash } from "node:crypto";
import Database from "better-sqlite3";

export type Member = { id: string; name: string; email: string; token: string };
export type Conversation = { id: string; site: string; visitor: string };
export type Call = {
  id: string;
  name: string;
  arguments: unknown;
  status: string;
  result: unknown;
  error: { code: string; message: string } | null;
  created_at: number;
  duration_ms: number | null;
};

const db = new Database(process.argv[2]);
db.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
  PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF; PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 64000`);

const sql = {
  member: db.prepare<[string], Member>(`SELECT m.id, m.name, m.email, t.id AS token
    FROM tokens t JOIN members m ON m.id = t.member_id WHERE t.secret_hash = ? AND m.removed_at IS NULL`),
  visitor: db.prepare<[string], string>("SELECT id FROM visitors WHERE token_hash = ?").pluck(),
  joined: db.prepare<[string, string], Conversation>(`SELECT c.id, c.site_key AS site, c.visitor_id AS visitor
    FROM joins j JOIN conversations c ON c.id = j.conversation_id
    WHERE j.conversation_id = ? AND j.member_id = ? AND c.status <> 'resolved'`),
  touch: db.prepare(`UPDATE conversations
    SET revision = revision + 1, visitor_revision = visitor_revision + 1, last_activity_at = ? WHERE id = ?`),
  revise: db.prepare(
    "UPDATE conversations SET revision = revision + 1, visitor_revision = visitor_revision + 1 WHERE id = ?",
  ),
  revisions: db.prepare<[string], number[]>("SELECT revision, visitor_revision FROM conversations WHERE id = ?").raw(),
  addEntry: db.prepare(`INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind,
    author_kind, author_name, member_id, call_id, created_at) VALUES (?, ?, ?, ?, ?, 'call', 'api', ?, ?, ?, ?)`),
  addCall: db.prepare(`INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, name, arguments, caller,
    member_id, token_id, server_id, timeout_ms, page_id, page_url, status, created_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, 'api', ?, ?, 'peer', 10000, ?, ?, 'pending', ?)`),
  endCall: db.prepare(`UPDATE calls SET status = ?, result = ?, error = ?, duration_ms = ?
    WHERE id = ? AND status = 'pending'`),
  reviseEntry: db.prepare(
    "UPDATE entries SET revision = ?, visitor_revision = ? WHERE conversation_id = ? AND seq = ?",
  ),
};

type Job = { work: () => unknown; resolve: (value: never) => void };
let queue: Job[] = [];
const runTogether = db.transaction((jobs: Job[]) => jobs.map(({ work }) => work()));

function commit() {
  const jobs = queue;
  queue = [];
  const results = runTogether.immediate(jobs);
  for (const [index, { resolve }] of jobs.entries()) resolve(results[index] as never);
}

/** Group commit: all the work of one turn of the event loop shares one fsync. */
function write<T>(work: () => T) {
  return new Promise<T>((resolve) => queue.push({ work, resolve }) === 1 && setImmediate(commit));
}

/** A second statement is quicker than RETURNING, for which SQLite makes a temporary table. */
const revisions = (conversation: string) => sql.revisions.get(conversation) as [number, number];

const digest = (secret: string) => hash("sha256", secret, "base64url");

export const findMember = (token: string) => sql.member.get(digest(token));
export const findVisitor = (token: string) => sql.visitor.get(digest(token));
export const findJoined = (conversation: string, member: Member) => sql.joined.get(conversation, member.id);

/** Returns the `seq` of the call's entry. */
export function record(call: Call, { id, site, visitor }: Conversation, member: Member, page: string, url: string) {
  return write(() => {
    sql.touch.run(Date.now(), id);
    const [seq, visitorSeq] = revisions(id);
    const args = JSON.stringify(call.arguments);
    sql.addEntry.run(id, seq, seq, visitorSeq, visitorSeq, member.name, member.id, call.id, call.created_at);
    sql.addCall.run(
      call.id,
      site,
      id,
      seq,
      visitor,
      call.name,
      args,
      member.id,
      member.token,
      page,
      url,
      call.created_at,
    );
    return seq;
  });
}

export function finish(call: Call, conversation: string, seq: number) {
  return write(() => {
    const error = call.error && JSON.stringify(call.error);
    sql.endCall.run(call.status, JSON.stringify(call.result), error, call.duration_ms, call.id);
    sql.revise.run(conversation);
    sql.reviseEntry.run(...revisions(conversation), conversation, seq);
  });
}
