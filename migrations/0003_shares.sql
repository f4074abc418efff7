-- What each party has taken of each daily share. Days count from 1970. An address is named by its code of that day.
CREATE TABLE share_counts (
    day BIGINT NOT NULL,
    share {{ text }} NOT NULL,
    kind {{ text }} NOT NULL,
    party {{ text }} NOT NULL,
    -- Set if the party is a visitor.
    visitor_id {{ text }} REFERENCES visitors ON DELETE CASCADE,
    used BIGINT NOT NULL,
    PRIMARY KEY (day, share, kind, party)
);
CREATE INDEX share_counts_by_visitor ON share_counts (visitor_id) WHERE visitor_id IS NOT NULL;

CREATE TABLE share_salts (
    day BIGINT PRIMARY KEY,
    salt {{ text }} NOT NULL
);

-- The parties, beside themselves, that a visitor belonged to when they last spoke.
CREATE TABLE share_sources (
    visitor_id {{ text }} PRIMARY KEY REFERENCES visitors ON DELETE CASCADE,
    day BIGINT NOT NULL,
    parties {{ text }} NOT NULL
);
CREATE INDEX share_sources_by_day ON share_sources (day);

INSERT INTO share_counts (day, share, kind, party, visitor_id, used)
SELECT u.day, 'model_requests:' || s.key, 'all', '', NULL, u.requests FROM model_usage u JOIN sites s ON s.key = u.spender
UNION ALL
SELECT u.day, 'model_requests:' || v.site_key, 'visitor', v.id, v.id, u.requests
FROM model_usage u JOIN visitors v ON v.id = u.spender;
DROP TABLE model_usage;

ALTER TABLE attachments DROP COLUMN by_visitor;

