-- Adds two years up to :now, each with :conversations conversations. The AI answers each, with 2 model requests and 2
-- calls. It hands off a third, every tenth is reopened, and 3 in 10 are rated. No report reads entries, so there are none.
PRAGMA synchronous = OFF;
PRAGMA cache_size = -500000;
BEGIN;
CREATE TEMP TABLE history AS
    WITH RECURSIVE counted (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM counted WHERE n < 2 * :conversations),
        timed AS (SELECT n, :now - 730 * 86400000 + n * 365 * 86400000 / :conversations AS at FROM counted)
    SELECT n, at, format('con_%012x%020d', at, n) AS id, format('vis_%012x%020d', at, n) AS visitor,
        iif(n % 5, 'widget', 'email') AS channel, n % 3 = 0 AS is_handed_off,
        (SELECT key FROM sites) AS site, (SELECT id FROM members) AS member
    FROM timed;
CREATE TEMP TABLE turns AS SELECT 1 AS turn UNION ALL SELECT 2;

INSERT INTO visitors (id, site_key) SELECT visitor, site FROM history;
INSERT INTO conversations (id, site_key, visitor_id, channel, status, browsers, preview, created_at, last_activity_at,
                           calls_allowed_until)
    SELECT id, site, visitor, channel, 'resolved', '[]',
        '{"author":{"kind":"visitor","name":null},"text":"thanks for your help"}', at, at, at
    FROM history;
INSERT INTO episodes (conversation_id, first_seq, opened_at, began_at, site_key, channel, answered_at, ai_answered,
                      handoff_cause, handoff_reason, person_needed_at, person_replied_at, person_replied_by, resolved_at)
    SELECT id, turn, at, at + (turn - 1) * 7200000, site, channel, at + 4000, 1, iif(is_handed_off, 'ai', NULL),
        iif(is_handed_off, 'The visitor would like a refund for order ' || n, NULL), iif(is_handed_off, at + 5000, NULL),
        iif(is_handed_off, at + 5000 + abs(random() % 900000), NULL), iif(is_handed_off, member, NULL),
        at + 7200000 + abs(random() % 9000000)
    FROM history CROSS JOIN turns WHERE turn = 1 OR n % 10 = 0;
INSERT INTO ratings (id, site_key, conversation_id, episode_seq, seq, about, member_id, asked_at, helped, comment, rated_at)
    SELECT 'rat_' || id, site, id, 1, 2, iif(is_handed_off, 'team', 'ai'), iif(is_handed_off, member, NULL), at, n % 7 > 0,
        iif(n % 7, NULL, 'That was not what I asked.'), at + 9000
    FROM history WHERE n % 10 < 3;
INSERT INTO unanswered (conversation_id, seq, cause, site_key, at)
    SELECT id, 1, iif(is_handed_off, 'handoff', 'did_not_know'), site, at FROM history WHERE is_handed_off OR n % 10 = 4;
INSERT INTO spending (site_key, at, id, purpose, conversation_id, model, input_tokens, output_tokens, cost_nano)
    SELECT site, at + turn, format('%036d', 2 * n + turn), 'answer', id, 'openai-compatible:small', 1200, 80, 228000
    FROM history CROSS JOIN turns;
INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, name, arguments, caller, server_id, timeout_ms,
                   status, result, created_at, duration_ms)
    SELECT format('call_%012x%020d', at + turn, n), site, id, turn, visitor, 'function_' || ((n + turn) % 12),
        '{"order":"A1001"}', 'ai', 'server', 10000, iif(n % 50, 'ok', 'timeout'), json_quote(hex(zeroblob(100))), at + turn, 12
    FROM history CROSS JOIN turns;
COMMIT;
