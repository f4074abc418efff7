-- A browser that takes pushes, for as long as its session lasts.
CREATE TABLE devices (
    id {{ text }} PRIMARY KEY,
    session_id {{ text }} NOT NULL UNIQUE REFERENCES sessions (id) ON DELETE CASCADE,
    name {{ text }} NOT NULL,
    endpoint {{ text }} NOT NULL UNIQUE,
    p256dh {{ text }} NOT NULL,
    auth {{ text }} NOT NULL,
    created_at BIGINT NOT NULL,
    sent_at BIGINT,
    -- Why its latest push failed.
    error {{ text }}
);

-- One row: the key with which the server signs its pushes, as PKCS #8 in base64url.
CREATE TABLE push_key (
    id BIGINT PRIMARY KEY,
    private_key {{ text }} NOT NULL
);

-- What is still to be pushed. Its words are looked up as it is sent, and it is dropped then if its device or its
-- conversation has gone.
CREATE TABLE pushes (
    device_id {{ text }} NOT NULL,
    -- A later push with the same tag takes its place.
    tag {{ text }} NOT NULL,
    site_key {{ text }} NOT NULL,
    kind {{ text }} NOT NULL,
    need {{ text }} NOT NULL,
    attempts BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (device_id, tag)
);
CREATE INDEX pushes_by_lane ON pushes (device_id, site_key, kind, due_at);
