-- Replaces the conversations with this many of 20 entries each: 18 messages and 2 calls. The latest 2% are open.
PRAGMA synchronous = OFF;
PRAGMA cache_size = -500000;
PRAGMA foreign_keys = OFF;
BEGIN;
DELETE FROM search_documents;
DELETE FROM entries;
DELETE FROM episodes;
DELETE FROM joins;
DELETE FROM conversations;
DELETE FROM visitors;
-- The open ones are old, and must not resolve themselves while they are measured.
INSERT OR REPLACE INTO site_settings (site_key, name, value) SELECT key, 'resolving', '{"idle_minutes":null}' FROM sites;

CREATE TEMP TABLE numbers AS
    WITH RECURSIVE counted (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM counted WHERE n < :conversations)
    SELECT n, 1700000000000 + n * 60000 AS at, n > :conversations * 0.98 AS is_open FROM counted;
CREATE TEMP TABLE turns AS SELECT n AS seq FROM numbers WHERE n <= 20;
CREATE TEMP TABLE phrases (id INTEGER PRIMARY KEY, text TEXT);
INSERT INTO phrases (text) VALUES
    ('where is my order'), ('let me look that up for you'), ('the parcel left our warehouse on monday'),
    ('can i still change the delivery address'), ('the coupon does not work at checkout'),
    ('we have refunded the difference'), ('thanks for your help');

INSERT INTO visitors (id, site_key, user_id, verified)
    SELECT 'vis_' || n, key, 'user_' || n, json_object('id', 'user_' || n, 'data', json_object()) FROM numbers, sites;
INSERT INTO conversations (id, site_key, visitor_id, status, browsers, revision, visitor_revision, preview, waiting_since,
                           assignee_id, created_at, last_activity_at, calls_allowed_until)
    SELECT 'con_' || n, key, 'vis_' || n, iif(is_open, 'open', 'resolved'), '[]', 20, 20,
        '{"author":{"kind":"visitor","name":null},"text":"thanks for your help"}', iif(is_open AND n % 2, at, NULL),
        iif(n % 3, members.id, NULL), at, at, at
    FROM numbers, sites, members;
INSERT INTO entries (conversation_id, seq, revision, visitor_seq, visitor_revision, kind, author_kind, text, call_id,
                     created_at)
    SELECT 'con_' || n, seq, seq, seq, seq, iif(seq % 10, 'message', 'call'), iif(seq % 2, 'visitor', 'member'),
        CASE WHEN seq = 1 THEN 'hello about my order ref' || n
             WHEN seq % 10 THEN (SELECT text FROM phrases WHERE id = (n + seq) % 7 + 1) END,
        iif(seq % 10, NULL, format('call_%012x', at + seq)), at + seq
    FROM numbers CROSS JOIN turns;
INSERT INTO search_documents (subject, seq, words)
    SELECT conversation_id, seq, text FROM entries WHERE text IS NOT NULL ORDER BY created_at;
INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, user_id, name, arguments, caller, member_id,
                   server_id, timeout_ms, status, result, created_at, duration_ms)
    SELECT format('call_%012x', at + seq), key, 'con_' || n, seq, 'vis_' || n, 'user_' || n,
        iif(seq = 10, 'get_order', 'get_cart'), '{}', 'member', members.id, 'server', 10000,
        iif(n % 50, 'ok', 'timeout'), '{"status":"shipped"}', at + seq, 12
    FROM numbers CROSS JOIN turns CROSS JOIN sites CROSS JOIN members WHERE seq % 10 = 0;
COMMIT;
