-- Kept by triggers, so that `status` need not count the pages.
CREATE TABLE site_sizes (site TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

-- BEFORE, as a REPLACE deletes the old row without setting off a trigger.
CREATE TRIGGER size_up BEFORE INSERT ON pages WHEN NOT EXISTS (SELECT 1 FROM pages WHERE id = new.id) BEGIN
    INSERT INTO site_sizes SELECT new.site, 0 WHERE NOT EXISTS (SELECT 1 FROM site_sizes WHERE site = new.site);
    UPDATE site_sizes SET count = count + 1 WHERE site = new.site;
END;

CREATE TRIGGER size_down AFTER DELETE ON pages BEGIN
    UPDATE site_sizes SET count = count - 1 WHERE site = old.site;
END;
