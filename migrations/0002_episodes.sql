-- A template: `text` is a column of text that sorts by its bytes, and `sqlite` says which database this is.

ALTER TABLE migrations ADD COLUMN checksum {{ text }};
-- The version of Pagehand that applied it.
ALTER TABLE migrations ADD COLUMN applied_by {{ text }};

-- Servers and their work.

ALTER TABLE leases RENAME COLUMN node_id TO server_id;
ALTER TABLE leases ADD COLUMN on_nats BIGINT NOT NULL DEFAULT 0;
ALTER TABLE calls RENAME COLUMN node_id TO server_id;
ALTER TABLE runs RENAME COLUMN owner TO server_id;
ALTER TABLE deliveries RENAME COLUMN channel TO courier;

CREATE TABLE jobs (
    name {{ text }} PRIMARY KEY,
    -- Null while no server runs it.
    server_id {{ text }} REFERENCES leases ON DELETE SET NULL,
    last_error {{ text }},
    failed_at BIGINT
);

-- Calls.

-- Whether a page may have been told to run the handler.
ALTER TABLE calls ADD COLUMN released BIGINT NOT NULL DEFAULT 1;
UPDATE calls SET released = 0
WHERE status = 'refused' OR (confirm = 1 AND consented_at IS NULL) OR approval NOT LIKE '%"approved":true%';

DROP INDEX calls_late_or_erased;
CREATE INDEX calls_by_conversation ON calls (conversation_id, id);

-- Drafts that tests have run. With flow_is_draft, a run's or a call's flow_version is the revision of one of these.

CREATE TABLE tested_drafts (
    site_key {{ text }} NOT NULL REFERENCES sites,
    revision BIGINT NOT NULL,
    flow {{ text }} NOT NULL,
    PRIMARY KEY (site_key, revision)
);
INSERT INTO tested_drafts (site_key, revision, flow) SELECT site_key, -version, flow FROM flow_versions WHERE version < 0;
DELETE FROM flow_versions WHERE version < 0;
{% for table in ["runs", "calls"] %}
ALTER TABLE {{ table }} ADD COLUMN flow_is_draft BIGINT NOT NULL DEFAULT 0;
UPDATE {{ table }} SET flow_is_draft = 1, flow_version = -flow_version WHERE flow_version < 0;
{% endfor %}

-- Conversations.

ALTER TABLE conversations ADD COLUMN channel {{ text }} NOT NULL DEFAULT 'widget';
UPDATE conversations SET channel = 'api', browsers = '[]' WHERE browsers = '["api"]' AND is_test = 0;

-- The visitor has moved on to another conversation in this channel.
ALTER TABLE conversations ADD COLUMN superseded BIGINT NOT NULL DEFAULT 0;
UPDATE conversations SET superseded = 1 WHERE id IN (SELECT id FROM (
    SELECT id, ROW_NUMBER() OVER (PARTITION BY visitor_id ORDER BY visitor_acted_at DESC, id DESC) AS place FROM conversations
) AS ranked WHERE place > 1);

ALTER TABLE conversations RENAME COLUMN visitor_acted_at TO calls_allowed_until;

{% set joined, left, resolved = "'{\"type\":\"joined\"}'", "'{\"type\":\"left\"}'", "'{\"type\":\"resolved\"}'" %}
-- Who answers: see `Responder`.
ALTER TABLE conversations ADD COLUMN responder {{ text }} NOT NULL DEFAULT 'nobody';
UPDATE conversations SET calls_allowed_until = calls_allowed_until + 24 * 60 * 60 * 1000, responder = CASE
    WHEN status = 'resolved' THEN 'nobody'
    WHEN EXISTS (SELECT 1 FROM joins WHERE conversation_id = conversations.id)
        THEN CASE WHEN wants_person = 1 THEN 'members_promised' ELSE 'members' END
    WHEN EXISTS (
        SELECT 1 FROM flow_cursors k WHERE k.conversation_id = conversations.id AND k.handed_off = 1 AND NOT EXISTS (
            SELECT 1 FROM entries e WHERE e.conversation_id = k.conversation_id AND e.seq > k.seq
            AND e.event IN ({{ joined }}, {{ left }}, {{ resolved }})))
        THEN 'nobody_flow_is_silent'
    WHEN wants_person = 1 THEN 'nobody_flow_fills_in'
    WHEN with_ai = 1 THEN 'flow'
    ELSE 'nobody' END;
DROP INDEX conversations_by_assignee;
CREATE INDEX conversations_by_assignee ON conversations (assignee_id, status, responder);
ALTER TABLE conversations DROP COLUMN with_ai;
ALTER TABLE conversations DROP COLUMN wants_person;
ALTER TABLE flow_cursors DROP COLUMN handed_off;

-- Who wrote an entry. A call's record says so. Any other entry has only a name, which counts if just one member has
-- ever had it: the admin log holds their earlier names.

ALTER TABLE entries ADD COLUMN member_id {{ text }};
CREATE TABLE names_of_members (name {{ text }} PRIMARY KEY, member_id {{ text }} NOT NULL);
{# PostgreSQL's JSON refuses to give U+0000 as text, so it is written the way that the driver stores it. #}
{% set details = "details" if sqlite else "CAST(replace(details, '\\u0000', '\\u00010') AS json)" %}
INSERT INTO names_of_members (name, member_id)
SELECT name, MIN(id) FROM (
    SELECT name, id FROM members
    UNION
    SELECT {{ details }} ->> 'name', {{ details }} ->> 'id' FROM admin_events
    WHERE action IN ('member.added', 'member.updated')
) AS held GROUP BY name HAVING COUNT(*) = 1;
UPDATE entries SET member_id = CASE
    WHEN kind = 'call' THEN (SELECT member_id FROM calls WHERE id = call_id)
    ELSE (SELECT member_id FROM names_of_members WHERE name = author_name) END
WHERE author_kind IN ('member', 'api');
DROP TABLE names_of_members;

-- A conversation from opening or reopening until it is resolved. Each time is that of the first such thing in it.

CREATE TABLE episodes (
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    first_seq BIGINT NOT NULL,
    opened_at BIGINT NOT NULL,
    person_needed_at BIGINT,
    handed_off_at BIGINT,
    person_replied_at BIGINT,
    person_replied_by {{ text }},
    resolved_at BIGINT,
    PRIMARY KEY (conversation_id, first_seq)
){% if sqlite %} WITHOUT ROWID{% endif %};

INSERT INTO episodes (conversation_id, first_seq, opened_at) SELECT id, 1, created_at FROM conversations;
-- Anything of the visitor's reopened a conversation, and so did a member's reply, which began with their joining.
INSERT INTO episodes (conversation_id, first_seq, opened_at)
SELECT conversation_id, seq, created_at FROM (
    SELECT conversation_id, seq, created_at, LAG(event) OVER (PARTITION BY conversation_id ORDER BY seq) AS previous
    FROM entries WHERE author_kind = 'visitor' OR event IN ({{ joined }}, {{ resolved }})
) AS turning_points WHERE previous = {{ resolved }};

ALTER TABLE episodes ADD COLUMN last_seq BIGINT;
UPDATE episodes SET last_seq = COALESCE(
    (SELECT MIN(later.first_seq) - 1 FROM episodes later
     WHERE later.conversation_id = episodes.conversation_id AND later.first_seq > episodes.first_seq),
    (SELECT revision FROM conversations WHERE id = episodes.conversation_id));
{% set within = "FROM entries e WHERE e.conversation_id = episodes.conversation_id AND e.seq BETWEEN first_seq AND last_seq" %}
{% set reply = within ~ " AND kind = 'message' AND author_kind IN ('member', 'api') ORDER BY seq LIMIT 1" %}
-- Where a flow ran, only its handoff shows when a person was needed, or a wait that still goes on.
UPDATE episodes SET
    person_needed_at = CASE
        WHEN EXISTS (SELECT 1 {{ within }} AND run_id IS NOT NULL)
        THEN (SELECT MIN(created_at) {{ within }}
              AND (event LIKE '{"type":"handed_off"%' OR event LIKE '{"type":"handoff_postponed"%'))
        ELSE (SELECT MIN(created_at) {{ within }} AND kind = 'message' AND author_kind = 'visitor') END,
    handed_off_at = (SELECT MIN(created_at) {{ within }} AND event LIKE '{"type":"handed_off"%'),
    person_replied_at = (SELECT created_at {{ reply }}),
    person_replied_by = (SELECT member_id {{ reply }}),
    resolved_at = (SELECT MIN(created_at) {{ within }} AND event = {{ resolved }});
UPDATE episodes SET person_needed_at =
    (SELECT waiting_since FROM conversations WHERE id = episodes.conversation_id AND responder <> 'flow')
WHERE person_needed_at IS NULL AND resolved_at IS NULL;
ALTER TABLE episodes DROP COLUMN last_seq;
