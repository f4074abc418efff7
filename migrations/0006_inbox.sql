-- Whom a note names, as its thread shows it.
ALTER TABLE entries ADD COLUMN mentions {{ text }};

-- The latest note that names a member, in each conversation.
CREATE TABLE mentions (
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    member_id {{ text }} NOT NULL REFERENCES members,
    seq BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    unread BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, member_id)
);
CREATE INDEX mentions_by_member ON mentions (member_id, created_at, conversation_id);
CREATE INDEX mentions_unread ON mentions (member_id, unread) WHERE unread = 1;

CREATE TABLE saved_views (
    id {{ text }} PRIMARY KEY,
    member_id {{ text }} NOT NULL REFERENCES members,
    name {{ text }} NOT NULL,
    -- These two stand apart from the rest of the filter, since a site can be deleted and a tag renamed.
    site_key {{ text }},
    tag {{ text }},
    other_filters {{ text }} NOT NULL
);
CREATE INDEX saved_views_by_member ON saved_views (member_id);
