-- What each request to a chat model used. It names nobody, and stays when its conversation is erased.

CREATE TABLE spending (
    site_key {{ text }} NOT NULL,
    at BIGINT NOT NULL,
    id {{ text }} NOT NULL,
    -- See `Purpose`.
    purpose {{ text }} NOT NULL,
    conversation_id {{ text }},
    member_id {{ text }},
    model {{ text }},
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    -- In billionths of the prices' currency. Null if it is unknown.
    cost_nano BIGINT,
    PRIMARY KEY (site_key, at, id)
){% if sqlite %} WITHOUT ROWID{% endif %};

INSERT INTO spending (site_key, at, id, purpose, conversation_id, input_tokens, output_tokens)
SELECT r.site_key, r.created_at, r.id, CASE WHEN c.is_test = 1 THEN 'test' ELSE 'answer' END, c.id, r.input_tokens, r.output_tokens
FROM runs r JOIN conversations c ON c.id = r.conversation_id WHERE r.input_tokens + r.output_tokens > 0;

-- The sum of a UTC month, so that a budget is checked with one row.
CREATE TABLE monthly_spending (
    site_key {{ text }} NOT NULL,
    -- As in 2027-01.
    month {{ text }} NOT NULL,
    cost_nano BIGINT NOT NULL,
    -- How many requests had an unknown cost.
    unpriced BIGINT NOT NULL,
    PRIMARY KEY (site_key, month)
);


-- Without these, the month of the upgrade would seem to have cost nothing.
INSERT INTO monthly_spending (site_key, month, cost_nano, unpriced)
SELECT site_key,
    {% if sqlite %}strftime('%Y-%m', s.at / 1000, 'unixepoch')
    {% else %}to_char(to_timestamp(s.at / 1000) AT TIME ZONE 'UTC', 'YYYY-MM'){% endif %},
    0, COUNT(*)
FROM spending s GROUP BY 1, 2;
