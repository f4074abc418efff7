-- Saved conversations, with what the flow must and must not do in them.
CREATE TABLE scenarios (
    id {{ text }} PRIMARY KEY,
    site_key {{ text }} NOT NULL REFERENCES sites,
    name {{ text }} NOT NULL,
    -- The conversation that it is a copy of, with which it is erased.
    conversation_id {{ text }},
    content {{ text }} NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX scenarios_by_site ON scenarios (site_key, id);
CREATE INDEX scenarios_by_conversation ON scenarios (conversation_id) WHERE conversation_id IS NOT NULL;
