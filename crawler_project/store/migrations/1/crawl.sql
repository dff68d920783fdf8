-- Every URL that is known, whether or not it is to be crawled.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    anchor TEXT
);

CREATE TABLE links (source INTEGER PRIMARY KEY, targets BLOB NOT NULL, texts BLOB NOT NULL);
