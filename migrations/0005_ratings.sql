-- Each time that a visitor was asked whether they were helped. `helped` and `rated_at` are null until they answer.
CREATE TABLE ratings (
    id {{ text }} PRIMARY KEY,
    site_key {{ text }} NOT NULL,
    conversation_id {{ text }} NOT NULL REFERENCES conversations,
    -- The `first_seq` of its episode.
    episode_seq BIGINT NOT NULL,
    -- Of the AI agent's answer, or of the resolving.
    seq BIGINT NOT NULL,
    -- 'ai' with the run that answered, or 'team' with the member who replied last.
    about {{ text }} NOT NULL,
    run_id {{ text }},
    member_id {{ text }},
    asked_at BIGINT NOT NULL,
    helped BIGINT,
    comment {{ text }},
    -- Of the first answer. A change of mind keeps it.
    rated_at BIGINT,
    -- In a chat app, the id of our message that asks for a comment.
    comment_prompt BIGINT
);
CREATE UNIQUE INDEX ratings_by_conversation ON ratings (conversation_id, seq);
CREATE INDEX ratings_by_time ON ratings (site_key, rated_at) WHERE rated_at IS NOT NULL;

-- What a thread shows of it.
ALTER TABLE entries ADD COLUMN rating {{ text }};

-- The latest weekly report that each member was mailed, by its Monday, as in 2027-01-25.
CREATE TABLE weekly_reports (
    site_key {{ text }} NOT NULL,
    member_id {{ text }} NOT NULL,
    week {{ text }} NOT NULL,
    PRIMARY KEY (site_key, member_id)
);
