-- A session gets an id, and what its member needs in order to recognise it.
CREATE TABLE known_sessions (
    id {{ text }} PRIMARY KEY,
    secret_hash {{ text }} NOT NULL UNIQUE,
    member_id {{ text }} NOT NULL CONSTRAINT sessions_member_id_fkey REFERENCES members,
    -- See `SignInWay`. It and the next two are null where they are unknown.
    way {{ text }},
    device {{ text }},
    address {{ text }},
    created_at BIGINT NOT NULL,
    last_used_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
-- Each lasted 30 days. Their ids sort before all that the server makes.
INSERT INTO known_sessions (id, secret_hash, member_id, created_at, last_used_at, expires_at)
SELECT 'ses_00' || CAST(1000000000 + ROW_NUMBER() OVER (ORDER BY expires_at, secret_hash) AS TEXT),
    secret_hash, member_id, expires_at - 2592000000, expires_at - 2592000000, expires_at
FROM sessions;
DROP TABLE sessions;
ALTER TABLE known_sessions RENAME TO sessions;
CREATE INDEX sessions_by_member ON sessions (member_id);

ALTER TABLE tokens ADD COLUMN last_used_at BIGINT;

ALTER TABLE members ADD COLUMN has_totp BIGINT NOT NULL DEFAULT 0;

-- Of a member who has a second factor, or has begun to set one up. Its key is in `secrets`.
CREATE TABLE totp_states (
    member_id {{ text }} PRIMARY KEY REFERENCES members,
    -- The 30-second step of the latest code that was accepted.
    last_step BIGINT NOT NULL DEFAULT 0,
    -- Since the latest right one.
    wrong_codes BIGINT NOT NULL DEFAULT 0,
    paused_until BIGINT NOT NULL DEFAULT 0,
    -- The session or token that has been shown a new key, and until when it may confirm it.
    offered_to {{ text }},
    offered_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE recovery_codes (
    member_id {{ text }} NOT NULL REFERENCES members,
    code_hash {{ text }} NOT NULL,
    PRIMARY KEY (member_id, code_hash)
);

-- At most one row.
CREATE TABLE sign_in_rules (
    id BIGINT PRIMARY KEY,
    totp_required BIGINT NOT NULL
);

