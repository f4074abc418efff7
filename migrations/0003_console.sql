
-- One row, once a command has changed anything: see `db/commands.rs`.
CREATE TABLE command_writes (
    id BIGINT PRIMARY KEY,
    total BIGINT NOT NULL
);

-- When each of its latest tries ended, and how.
ALTER TABLE deliveries ADD COLUMN tries {{ text }} NOT NULL DEFAULT '[]';

-- The conversation for which a member uploaded it.
ALTER TABLE attachments ADD COLUMN meant_for {{ text }};
-- Set while its object is being written.
ALTER TABLE attachments ADD COLUMN is_arriving BIGINT NOT NULL DEFAULT 0;

-- A conversation is also found by the address that its visitor left.
INSERT INTO search_backlog (subject, seq) SELECT conversation_id, 0 FROM reply_addresses WHERE TRUE ON CONFLICT DO NOTHING;
