-- The index of conversations: see `search/mod.rs`.

{% if sqlite %}
DROP TRIGGER search_document_added;
DROP TRIGGER search_document_deleted;
DROP TABLE search_index;
{% endif %}

-- A conversation's id, or a visitor's.
ALTER TABLE search_documents RENAME COLUMN conversation_id TO subject;
DROP INDEX search_documents_by_conversation;
CREATE INDEX search_documents_by_subject ON search_documents (subject, seq);

{% if sqlite %}
CREATE VIRTUAL TABLE search_index USING fts5 (terms, content = '', tokenize = ascii, detail = none, columnsize = 0);
-- Without this, a deleted document's words stay in the index until a merge happens to reach them.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);

{# A term is a word with its document's volume before it, as in `3xparcel`. #}
{% macro terms(id, words) %}replace(' ' || {{ words }}, ' ', ' ' || ({{ id }} / 65536) || 'x'){% endmacro %}
INSERT INTO search_index (rowid, terms) SELECT id, {{ terms("id", "words") }} FROM search_documents ORDER BY id;

CREATE TRIGGER search_document_added AFTER INSERT ON search_documents BEGIN
    INSERT INTO search_index (rowid, terms) VALUES (new.id, {{ terms("new.id", "new.words") }});
END;
CREATE TRIGGER search_document_deleted AFTER DELETE ON search_documents BEGIN
    INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.id, {{ terms("old.id", "old.words") }});
END;
-- The only change to a document is that it loses its first words, which lets a long one be deleted in parts. FTS5 counts
-- each deletion as a row less, and the empty row makes up for that.
{% set lost = "substr(old.words, 1, length(old.words) - length(new.words) - 1)" %}
CREATE TRIGGER search_document_shortened AFTER UPDATE OF words ON search_documents BEGIN
    INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.id, {{ terms("old.id", lost) }});
    INSERT INTO search_index (rowid, terms) VALUES (old.id, '');
END;
{% endif %}

-- The documents that a job is still to write anew. A seq of 0 stands for the visitor's names.
CREATE TABLE search_backlog (
    subject {{ text }} NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (subject, seq)
);
{% set described = "FROM visitors WHERE verified IS NOT NULL OR unverified <> '{}'" %}
INSERT INTO search_backlog (subject, seq)
SELECT id, 0 {{ described }}
UNION ALL SELECT id, 0 FROM conversations WHERE visitor_id IN (SELECT id {{ described }})
UNION ALL SELECT conversation_id, seq FROM entries WHERE attachments IS NOT NULL;

-- The index of articles: see `knowledge/index.rs`. A job indexes the articles that have no rows here.

DROP TABLE passage_terms;
DROP TABLE passages;
CREATE TABLE article_shards (
    article_id {{ text }} NOT NULL REFERENCES articles,
    shard BIGINT NOT NULL,
    site_key {{ text }} NOT NULL,
    -- How many the article has.
    passages BIGINT NOT NULL,
    terms {{ text }} NOT NULL,
    PRIMARY KEY (article_id, shard)
);
CREATE INDEX article_shards_by_site ON article_shards (site_key, shard);

