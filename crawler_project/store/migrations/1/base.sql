CREATE TABLE facts (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Tells an index whether it was built from this database.
INSERT INTO facts VALUES ('store_id', lower(hex(randomblob(16))));
