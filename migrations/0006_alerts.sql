-- What may want a member's attention, until it has been decided whom to tell. It holds nobody's words.
CREATE TABLE needs (
    conversation_id {{ text }} NOT NULL REFERENCES conversations ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    reason {{ text }} NOT NULL,
    -- The assignee, or the member who is named. Empty for the other reasons.
    member_id {{ text }} NOT NULL,
    -- The member whose act it was.
    by_id {{ text }},
    site_key {{ text }} NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq, reason, member_id)
);

-- A member without a row has the defaults.
CREATE TABLE alert_choices (
    member_id {{ text }} PRIMARY KEY REFERENCES members,
    waiting BIGINT NOT NULL,
    reply BIGINT NOT NULL,
    assignment BIGINT NOT NULL,
    mention BIGINT NOT NULL,
    approval BIGINT NOT NULL,
    preview BIGINT NOT NULL,
    available_by_push BIGINT NOT NULL
);
