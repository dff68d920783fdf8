-- Synonyms, pins and category rules made in the console.
CREATE TABLE curation (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, rule TEXT NOT NULL);
