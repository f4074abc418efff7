-- What a call of a ready-made function does on the page. Null for any other call.
ALTER TABLE calls ADD COLUMN action {{ text }};

-- Whether its result or its error may still quote the page.
ALTER TABLE calls ADD COLUMN quotes_page BIGINT NOT NULL DEFAULT 0;
CREATE INDEX calls_quoting_pages ON calls (created_at) WHERE quotes_page = 1;
