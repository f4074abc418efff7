-- words holds each word of a message, a note or a visitor's name once, folded and separated by spaces.
CREATE TABLE search_documents (
    id INTEGER PRIMARY KEY,
    conversation_id TEXT NOT NULL REFERENCES conversations,
    seq BIGINT,
    words TEXT NOT NULL
);
CREATE INDEX search_documents_by_conversation ON search_documents (conversation_id);

CREATE VIRTUAL TABLE search_index USING fts5 (
    words, content = search_documents, content_rowid = id,
    tokenize = ascii, detail = none, columnsize = 0, prefix = '3 4 5 6 7 8 9 10 11 12'
);
-- Without this, a deleted document's words stay in the index until a merge happens to reach them.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);

CREATE TRIGGER search_document_added AFTER INSERT ON search_documents BEGIN
    INSERT INTO search_index (rowid, words) VALUES (new.id, new.words);
END;
CREATE TRIGGER search_document_deleted AFTER DELETE ON search_documents BEGIN
    INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.id, old.words);
END;
