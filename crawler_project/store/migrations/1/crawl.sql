-- Every URL that is known, whether or not it is to be crawled. States are in frontier/states.py.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host INTEGER NOT NULL DEFAULT 0, -- 0: out of scope
    state INTEGER NOT NULL DEFAULT 0,
    kind INTEGER NOT NULL DEFAULT 0,
    reason TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '',
    depth INTEGER NOT NULL DEFAULT 1000000000,
    parent INTEGER NOT NULL DEFAULT 0,
    anchor TEXT NOT NULL DEFAULT '',
    tier INTEGER NOT NULL DEFAULT 0, -- outranks the strategy: sitemaps, then topic fit, and retries last
    priority REAL NOT NULL DEFAULT 0,
    cash REAL NOT NULL DEFAULT 0,
    backlinks INTEGER NOT NULL DEFAULT 0,
    hops INTEGER NOT NULL DEFAULT 0, -- redirects or sitemap indexes that led here
    chain INTEGER NOT NULL DEFAULT 0, -- look-alike pages that led here
    listed_at REAL NOT NULL DEFAULT 0, -- the latest date that a sitemap or feed gave
    attempts INTEGER NOT NULL DEFAULT 0 -- leases since the last outcome
);
CREATE INDEX urls_waiting ON urls (host, tier DESC, priority DESC) WHERE state = 1;
CREATE INDEX urls_set_aside ON urls (host) WHERE state IN (2, 3);

-- Counts that would take a scan of every URL.
CREATE TABLE tallies (
    host INTEGER NOT NULL,
    state INTEGER NOT NULL,
    reason TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (host, state, reason)
) WITHOUT ROWID;

CREATE TRIGGER tally_new AFTER INSERT ON urls WHEN new.state != 0 AND new.kind < 2 BEGIN
    INSERT INTO tallies VALUES (new.host, new.state, new.reason, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TRIGGER tally_changed AFTER UPDATE OF host, state, reason, kind ON urls BEGIN
    UPDATE tallies SET count = count - 1
    WHERE old.state != 0 AND old.kind < 2 AND host = old.host AND state = old.state AND reason = old.reason;
    INSERT INTO tallies SELECT new.host, new.state, new.reason, 1 WHERE new.state != 0 AND new.kind < 2
    ON CONFLICT DO UPDATE SET count = count + 1;
END;

CREATE TABLE links (source INTEGER PRIMARY KEY, targets BLOB NOT NULL, texts BLOB NOT NULL);

CREATE TABLE visits (
    id INTEGER PRIMARY KEY, -- as in urls
    status INTEGER NOT NULL,
    fetched_at REAL NOT NULL,
    due_at REAL NOT NULL,
    location TEXT NOT NULL,
    -- The last answer that had content, and the reason for no page that it gave.
    etag TEXT NOT NULL,
    modified TEXT NOT NULL,
    digest BLOB NOT NULL,
    verdict TEXT NOT NULL,
    -- What the revisit interval is worked out from.
    watched REAL NOT NULL,
    changes REAL NOT NULL,
    is_listing INTEGER NOT NULL
);

CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL UNIQUE,
    next_at REAL NOT NULL DEFAULT 0,
    gap REAL NOT NULL DEFAULT 0,
    crawled_at REAL,
    problem TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '',
    is_shell INTEGER NOT NULL DEFAULT 0,
    reading TEXT NOT NULL DEFAULT '' -- a digest of the settings that decide what is made of its pages
);

CREATE TABLE robots (origin TEXT PRIMARY KEY, text TEXT NOT NULL);

-- A seed that another redirected to has that one in `via`.
CREATE TABLE seeds (url TEXT PRIMARY KEY, scope TEXT NOT NULL, via TEXT NOT NULL DEFAULT '');

-- Stored pages with evidence against them. A crawl removes them as it ends, or holds them.
CREATE TABLE removals (id INTEGER PRIMARY KEY, site TEXT NOT NULL, is_held INTEGER NOT NULL DEFAULT 0);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    started_at REAL NOT NULL,
    ended_at REAL,
    state TEXT NOT NULL,
    wish TEXT NOT NULL DEFAULT '', -- from another process: pause or stop
    spent INTEGER NOT NULL DEFAULT 0, -- of the page budget
    revisit_before REAL NOT NULL DEFAULT 0, -- when a recrawl of everything began
    message TEXT NOT NULL DEFAULT '',
    activity TEXT NOT NULL DEFAULT '{}'
);

-- Seeds that another process gave to the running crawl.
CREATE TABLE new_seeds (url TEXT PRIMARY KEY, scope TEXT NOT NULL);
