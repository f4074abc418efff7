
-- The answers to writes that came with an idempotency key. `id` is a hash of the member, the route and that key.
CREATE TABLE receipts (
    id {{ text }} PRIMARY KEY,
    request_hash {{ text }} NOT NULL,
    answer {{ text }} NOT NULL,
    created_at BIGINT NOT NULL
);
