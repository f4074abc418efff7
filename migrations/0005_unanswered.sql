-- Where a run left the visitor without an answer. Their question is the message at `seq`, or the last one before it.
CREATE TABLE unanswered (
    conversation_id {{ text }} NOT NULL,
    seq BIGINT NOT NULL,
    cause {{ text }} NOT NULL,
    site_key {{ text }} NOT NULL,
    -- Null in the sample history.
    run_id {{ text }},
    at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq, cause)
){% if sqlite %} WITHOUT ROWID{% endif %};
CREATE INDEX unanswered_by_site ON unanswered (site_key, at);

-- Earlier runs: those that handed off, and those whose searches found nothing and that called no function.
INSERT INTO unanswered (conversation_id, seq, cause, site_key, run_id, at)
SELECT conversation_id, COALESCE(
        (SELECT MAX(input_seq) FROM run_steps WHERE run_id = runs.id AND step LIKE '%,"type":"ai_agent","started_at":%'),
        (SELECT MIN(input_seq) FROM run_steps WHERE run_id = runs.id),
        input_seq),
    'handoff', site_key, id, COALESCE(ended_at, created_at)
FROM runs WHERE status = 'handed_off'
ON CONFLICT DO NOTHING;
INSERT INTO unanswered (conversation_id, seq, cause, site_key, run_id, at)
SELECT r.conversation_id, s.input_seq, 'empty_search', r.site_key, r.id, r.created_at
FROM runs r JOIN run_steps s ON s.run_id = r.id
WHERE r.status IN ('completed', 'waiting', 'handed_off') AND s.step LIKE '%"called":["search_knowledge"%'
    AND s.step LIKE '%"sources":[]%' AND s.step LIKE '%"calls":[]%'
ON CONFLICT DO NOTHING;

-- The visitors' messages that the team has taken off the list of unanswered questions.
CREATE TABLE dismissed_questions (
    conversation_id {{ text }} NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
){% if sqlite %} WITHOUT ROWID{% endif %};

-- The made-up visitors of the demo's sample history.
CREATE TABLE sample_visitors (
    visitor_id {{ text }} PRIMARY KEY REFERENCES visitors ON DELETE CASCADE,
    site_key {{ text }} NOT NULL
);
