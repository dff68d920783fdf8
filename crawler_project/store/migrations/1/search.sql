-- Synonyms, pins and category rules made in the console.
CREATE TABLE curation (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, rule TEXT NOT NULL);

-- Tells the indexer when anchor text and PageRank are out of date.
INSERT INTO facts VALUES ('links_version', 0);
CREATE TRIGGER links_replaced AFTER INSERT ON links BEGIN
    UPDATE facts SET value = value + 1 WHERE key = 'links_version';
END;
CREATE TRIGGER links_deleted AFTER DELETE ON links BEGIN
    UPDATE facts SET value = value + 1 WHERE key = 'links_version';
END;
