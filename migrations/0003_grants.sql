-- The latest grant of each holder in a conversation. The holder is a member's id, a token's id, or 'flow'.
CREATE TABLE grants (
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    holder {{ text }} NOT NULL,
    id {{ text }} NOT NULL,
    author {{ text }} NOT NULL,
    member_id {{ text }},
    token_id {{ text }},
    browser_id {{ text }} NOT NULL,
    page_id {{ text }} NOT NULL,
    started_at BIGINT NOT NULL,
    -- Null once it has ended.
    used_at BIGINT,
    PRIMARY KEY (conversation_id, holder)
);
CREATE INDEX live_grants ON grants (id) WHERE used_at IS NOT NULL;

-- The visitor said no to this holder when the conversation had this revision. It stands until they write again.
CREATE TABLE refusals (
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    holder {{ text }} NOT NULL,
    revision BIGINT NOT NULL,
    of_page BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, holder)
);
