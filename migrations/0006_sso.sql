-- At most one row. The client's secret is among the secrets.
CREATE TABLE sso_provider (
    id BIGINT PRIMARY KEY,
    settings {{ text }} NOT NULL
);

-- Sign-ins that have left for the provider.
CREATE TABLE sso_attempts (
    -- Of the state together with the browser's cookie.
    key_hash {{ text }} PRIMARY KEY,
    -- Whom the provider named, once it has.
    account {{ text }} NOT NULL DEFAULT 'null',
    expires_at BIGINT NOT NULL
);
CREATE INDEX sso_attempts_by_expiry ON sso_attempts (expires_at);

ALTER TABLE members ADD COLUMN sso_issuer {{ text }};
ALTER TABLE members ADD COLUMN sso_subject {{ text }};
-- Only to show which account it is.
ALTER TABLE members ADD COLUMN sso_email {{ text }};
-- Nothing but the member's password showed that the account is theirs.
ALTER TABLE members ADD COLUMN sso_by_password BIGINT NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX members_by_sso_account ON members (sso_issuer, sso_subject);
