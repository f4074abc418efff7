-- Erasure.

-- What has been erased, and has left rows behind that are still to be deleted. The subject is its id.
CREATE TABLE erasures (
    subject {{ text }} PRIMARY KEY,
    kind {{ text }} NOT NULL,
    -- The audit log is done up to this call.
    last_call {{ text }} NOT NULL DEFAULT ''
){% if sqlite %} WITHOUT ROWID{% endif %};

-- Its row goes after all of its data.
ALTER TABLE sites ADD COLUMN deleted BIGINT NOT NULL DEFAULT 0;
CREATE INDEX visitors_by_site ON visitors (site_key, id);
CREATE INDEX visitors_blocked ON visitors (site_key, id) WHERE blocked = 1;
CREATE INDEX mailings_by_site ON mailings (site_key);

-- The row of a conversation or a visitor goes first, so the tables that can hold much of theirs lose their foreign keys.
{% if sqlite %}
-- That changes nothing in the rows, which spares these large tables a rebuild.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(replace(replace(sql,
    ' REFERENCES visitors ON DELETE CASCADE', ''),
    ' REFERENCES conversations ON DELETE CASCADE', ''),
    ' REFERENCES conversations', '')
WHERE type = 'table' AND name IN ('entries', 'search_documents', 'runs', 'deliveries');
PRAGMA writable_schema = RESET;
{% else %}
{% for table in ["entries", "search_documents", "runs", "deliveries"] %}
ALTER TABLE {{ table }} DROP CONSTRAINT {{ table }}_conversation_id_fkey;
{% endfor %}
ALTER TABLE deliveries DROP CONSTRAINT deliveries_visitor_id_fkey;
{% endif %}
