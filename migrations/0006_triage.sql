-- From -1 (low) to 2 (urgent). See `Priority`.
ALTER TABLE conversations ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
CREATE INDEX conversations_by_priority ON conversations (priority, status, last_activity_at, id) WHERE priority <> 0;

CREATE TABLE tags (
    id {{ text }} PRIMARY KEY,
    site_key {{ text }} NOT NULL,
    name {{ text }} NOT NULL,
    -- The name as it is compared: in lower case.
    folded {{ text }} NOT NULL
);
CREATE UNIQUE INDEX tags_by_name ON tags (folded, site_key);
CREATE INDEX tags_by_site ON tags (site_key);

-- A row whose tag was removed as it was written stands for nothing.
CREATE TABLE conversation_tags (
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    tag_id {{ text }} NOT NULL,
    PRIMARY KEY (conversation_id, tag_id)
){% if sqlite %} WITHOUT ROWID{% endif %};
CREATE INDEX conversation_tags_by_tag ON conversation_tags (tag_id, conversation_id);

-- Copies of the conversation's, so that a report looks nothing up for an episode. The ids have spaces between them.
ALTER TABLE episodes ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
ALTER TABLE episodes ADD COLUMN tag_ids {{ text }};
