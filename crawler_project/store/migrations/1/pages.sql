CREATE TABLE pages (
    id INTEGER PRIMARY KEY, -- as in urls
    site TEXT NOT NULL,
    source TEXT NOT NULL,
    stored_at REAL NOT NULL,
    group_id INTEGER NOT NULL, -- the page that leads its duplicates: itself, unless it is one
    sketch BLOB NOT NULL DEFAULT x''
);
CREATE INDEX pages_by_site ON pages (site, source);
CREATE INDEX duplicates ON pages (group_id) WHERE group_id != id;

-- The parts of a sketch by which the leader of a group is found.
CREATE TABLE sketch_keys (key INTEGER PRIMARY KEY, page_id INTEGER NOT NULL);

-- Apart from `pages`, so that counting and regrouping never touch the large rows.
CREATE TABLE contents (id INTEGER PRIMARY KEY, page BLOB NOT NULL);
CREATE TABLE originals (id INTEGER PRIMARY KEY, headers TEXT NOT NULL, body BLOB NOT NULL);

-- Each page's latest change. One with no row in `pages` was deleted.
CREATE TABLE revisions (revision INTEGER PRIMARY KEY AUTOINCREMENT, page_id INTEGER NOT NULL UNIQUE);

CREATE TABLE blocked (url TEXT PRIMARY KEY, blocked_at REAL NOT NULL) WITHOUT ROWID;
