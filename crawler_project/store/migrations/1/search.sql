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
-- A page's link texts must stop finding others when it becomes private or is deleted.
CREATE TRIGGER linking_page_replaced AFTER INSERT ON pages WHEN EXISTS (SELECT 1 FROM links WHERE source = new.id) BEGIN
    UPDATE facts SET value = value + 1 WHERE key = 'links_version';
END;
CREATE TRIGGER linking_page_deleted AFTER DELETE ON pages WHEN EXISTS (SELECT 1 FROM links WHERE source = old.id) BEGIN
    UPDATE facts SET value = value + 1 WHERE key = 'links_version';
END;
