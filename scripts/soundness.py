"""Checks on a data folder that something has been done to."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tantivy import Query

from crawler_project.config import Config
from crawler_project.index import follower, schema
from crawler_project.index.layout import Generation
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import FILE_NAME, MIGRATIONS, open_database
from crawler_project.store.pages import Pages

FORMAT = max(int(step.name) for step in MIGRATIONS.iterdir())

# It rewrites the largest table, as a real one may, and adds another. The code of today can still read the result.
_NEXT_FORMAT = """
    CREATE TABLE new_contents (id INTEGER PRIMARY KEY, page BLOB NOT NULL);
    INSERT INTO new_contents SELECT id, page FROM contents;
    DROP TABLE contents;
    WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 100)
    INSERT INTO notes SELECT id, hex(randomblob(16)) FROM pages, numbers;
    CREATE INDEX notes_by_text ON notes (text);
    ALTER TABLE new_contents RENAME TO contents;
"""


class Fault(Exception):
    pass


def write_next_format(folder: Path) -> Path:
    """The migrations that a later Zhuwang might have."""
    shutil.copytree(MIGRATIONS, folder)
    (step := folder / str(FORMAT + 1)).mkdir()
    (step / "1.sql").write_text("CREATE TABLE notes (page_id, text);")
    (step / "2.sql").write_text(_NEXT_FORMAT)
    return folder


def stored_pages(data: Path) -> dict[str, bytes]:
    """Read with no code of Zhuwang's, which might mend or migrate it."""
    if not (data / FILE_NAME).exists():
        return {}
    with closing(sqlite3.connect(f"{(data / FILE_NAME).absolute().as_uri()}?mode=ro", uri=True, timeout=60)) as db:
        if db.execute("PRAGMA user_version").fetchone() == (0,):
            return {}
        return dict(db.execute("SELECT url, page FROM pages JOIN urls USING (id) JOIN contents USING (id)"))


def check_sound(data: Path, words: list[str]) -> None:
    """The store is whole, and the index, once caught up, equals one rebuilt from it. `data` itself is not touched."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(data, copy, dirs_exist_ok=True)
        with closing(sqlite3.connect(Path(copy, FILE_NAME), autocommit=True)) as db:
            if (verdict := db.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
                raise Fault(f"the store is damaged: {verdict}")
            is_migrated = db.execute("PRAGMA user_version").fetchone() == (FORMAT + 1,)
            if is_migrated != bool(db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'notes'").fetchall()):
                raise Fault("the store is partly in one format and partly in another")
            if is_migrated:
                db.execute(f"PRAGMA user_version = {FORMAT}")
        config = Config(data=copy)
        follower.catch_up(config)
        kept = _index_contents(config, words)
        shutil.rmtree(Path(copy, "index"))
        follower.rebuild(config)
        rebuilt = _index_contents(config, words)
    if differences := [name for name in rebuilt if kept[name] != rebuilt[name]]:
        raise Fault(f"the index differs from a rebuilt one in: {', '.join(differences)}")


def _index_contents(config: Config, words: list[str]) -> dict[str, object]:
    """Scores are left out: until segments merge, they count replaced pages."""
    with closing(open_database(config.data)) as db:
        generation, ids = Generation.current(db), [stored.id for stored in Pages(db)]
    if generation is None:
        raise Fault("there is no index")
    pages = schema.open_index(generation.folder / "pages").searcher()

    def column(name: str) -> dict[tuple[int, int], int]:
        hits = pages.search(Query.all_query(), len(ids) + 1000, order_by_field=name).hits
        return {(address.segment_ord, address.doc): value for value, address in hits}

    columns = [column(name) for name in ("id", "group", "length", "title_key")]
    documents = sorted(tuple(values[address] for values in columns) for address in columns[0])
    if [document[0] for document in documents] != ids:
        raise Fault(f"the index has {len(documents)} pages, which are not the {len(ids)} of the store")
    links = generation.links()
    contents: dict[str, object] = {"documents": documents, "PageRank": links and (links / "pagerank").read_bytes()}
    with closing(Searcher(config)) as searcher:
        for word in words:
            results = searcher.search(Request(q=word, limit=100))
            contents[f"results for {word}"] = results.total, results.total > 100 or {hit.url for hit in results.hits}
    return contents
