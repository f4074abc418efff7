-- What tells a function that is no longer declared from one that belongs to another page.

-- A few bits of the hash of the address that last declared it.
ALTER TABLE seen_functions ADD COLUMN page BIGINT;
-- Since when that page has been declaring without it.
ALTER TABLE seen_functions ADD COLUMN missed_at BIGINT;
-- Whether it has come back after being missed.
ALTER TABLE seen_functions ADD COLUMN comes_and_goes BIGINT NOT NULL DEFAULT 0;
