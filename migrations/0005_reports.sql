-- What reports count of an episode, so that they need not read its entries.

-- When the visitor or a person first wrote, or a person was first needed. Null while only the flow has spoken, in a
-- test, and once it was merged into another episode. The site and the channel are set with it.
ALTER TABLE episodes ADD COLUMN began_at BIGINT;
ALTER TABLE episodes ADD COLUMN site_key {{ text }};
ALTER TABLE episodes ADD COLUMN channel {{ text }};
-- Of the flow's latest message since then, and whether an AI agent wrote any of them.
ALTER TABLE episodes ADD COLUMN answered_at BIGINT;
ALTER TABLE episodes ADD COLUMN ai_answered BIGINT NOT NULL DEFAULT 0;
-- Of the first handoff, even one that was postponed. See `HandoffCause`.
ALTER TABLE episodes ADD COLUMN handoff_cause {{ text }};
ALTER TABLE episodes ADD COLUMN handoff_reason {{ text }};
-- The conversation and the `first_seq` of the episode that it was merged into.
ALTER TABLE episodes ADD COLUMN folded_into {{ text }};
ALTER TABLE episodes ADD COLUMN folded_into_seq BIGINT;

ALTER TABLE episodes ADD COLUMN last_seq BIGINT;
UPDATE episodes SET last_seq = COALESCE(
    (SELECT MIN(later.first_seq) - 1 FROM episodes later
     WHERE later.conversation_id = episodes.conversation_id AND later.first_seq > episodes.first_seq),
    (SELECT revision FROM conversations WHERE id = episodes.conversation_id));
{% set entries = "FROM entries e WHERE e.conversation_id = episodes.conversation_id AND e.seq BETWEEN first_seq AND last_seq" %}
UPDATE episodes SET site_key = c.site_key, channel = c.channel, began_at = COALESCE(
    (SELECT MIN(e.created_at) {{ entries }} AND e.kind = 'message' AND e.author_kind IN ('visitor', 'member', 'api')),
    person_needed_at)
FROM conversations c
WHERE c.id = episodes.conversation_id AND c.is_test = 0 AND NOT (c.merged = 1 AND last_seq = c.revision);
UPDATE episodes SET began_at = person_needed_at WHERE person_needed_at < began_at;

{% set answers = entries ~ " AND e.kind = 'message' AND e.created_at >= began_at" %}
{% set handoff = "(e.event LIKE '{\"type\":\"handed_off\"%' OR e.event LIKE '{\"type\":\"handoff_postponed\"%')" %}
{# PostgreSQL's JSON refuses to give U+0000 as text, so it is written the way that the driver stores it. #}
{% set event = "e.event" if sqlite else "CAST(replace(e.event, '\\u0000', '\\u00010') AS json)" %}
UPDATE episodes SET
    answered_at = (SELECT MAX(e.created_at) {{ answers }} AND e.author_kind IN ('ai', 'flow')),
    ai_answered = CASE WHEN EXISTS (SELECT 1 {{ answers }} AND e.author_kind = 'ai') THEN 1 ELSE 0 END,
    handoff_reason = (SELECT {{ event }} ->> 'reason' {{ entries }} AND {{ handoff }} ORDER BY e.seq LIMIT 1),
    handoff_cause = (
        SELECT CASE
            WHEN e.event LIKE '{"type":"handed_off"%'
                AND (SELECT status FROM runs WHERE id = e.run_id) IN ('failed', 'stopped') THEN 'failure'
            WHEN EXISTS (SELECT 1 FROM run_steps WHERE run_id = e.run_id AND step LIKE '{"node":"%","type":"handoff","started_at"%')
                THEN 'flow'
            ELSE 'ai' END
        {{ entries }} AND {{ handoff }} ORDER BY e.seq LIMIT 1)
WHERE began_at IS NOT NULL;
ALTER TABLE episodes DROP COLUMN last_seq;

CREATE INDEX episodes_by_beginning ON episodes (site_key, began_at) WHERE began_at IS NOT NULL;
CREATE INDEX episodes_that_are_folded ON episodes (site_key, resolved_at) WHERE folded_into IS NOT NULL;
-- The calls that reports leave out are those of these few.
CREATE INDEX conversations_that_are_tests ON conversations (id) WHERE is_test = 1;
