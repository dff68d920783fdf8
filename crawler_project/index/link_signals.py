"""Anchor text and PageRank. They are kept beside the main index, as any new page can change those of every other."""

import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from tantivy import Document, Query

from crawler_project.index.analyser import Analyser
from crawler_project.index.documents import name_of
from crawler_project.index.layout import Generation, replace_file
from crawler_project.index.schema import ANCHORS, PAGES, PRIVATE, create_index, open_index
from crawler_project.locks import held
from crawler_project.store.database import Database, open_database
from crawler_project.store.links import Links
from crawler_project.store.pages import Pages

_TEXTS_PER_PAGE = 12
_MAX_TEXT = 100
_MAX_NAMESAKES = 4  # a text that leads to more pages of one site than this, such as "more", names none of them
_SPILL = 50_000  # distinct anchors counted in memory

# Each page's anchor texts, the commonest first.
_NAMING_ANCHORS = f"""
    SELECT id, text, links FROM (
        SELECT id, text, sum(links) AS links, count(*) OVER (PARTITION BY site, text) AS namesakes
        FROM anchors JOIN pages ON id = target GROUP BY id, text
    ) WHERE namesakes <= {_MAX_NAMESAKES} ORDER BY id, links DESC, text"""


def are_stale(db: Database, generation: Generation) -> bool:
    folder = generation.links()
    return bool(db.recall("links_version") != (int(folder.name.split("-")[1]) if folder else 0))


def refresh(data: Path, generation: Generation) -> None:
    with held(generation.folder / "links.lock"), closing(open_database(data)) as db:
        if not are_stale(db, generation):
            return
        private = _private_ids(db, generation)
        folder = generation.folder / f"links-{db.recall('links_version')}-{secrets.token_hex(4)}"
        public = {id for (id,) in db.execute("SELECT id FROM pages")} - private
        writer = create_index(ANCHORS, folder).writer(30_000_000, 1)
        for document in _anchor_documents(db, public, private, generation.recipe.settings.analyser):
            writer.add_document(document)
        (folder / "pagerank").write_bytes(_relative_ranks(db))
        writer.commit()
        writer.wait_merging_threads()
        replace_file(generation.folder / "links", folder.name.encode())
        for old in set(generation.folder.glob("links-*")) - {folder}:
            shutil.rmtree(old)


def _private_ids(db: Database, generation: Generation) -> set[int]:
    """From the index, and from the store for what is not indexed yet. It begins the one view of the store."""
    revision = generation.cursor().revision
    searcher = open_index(generation.folder / "pages").searcher()
    found = searcher.search(Query.term_query(PAGES, "tag", PRIVATE), 1 + searcher.doc_freq("tag", PRIVATE), False, "id")
    private = {id for id, _ in found.hits}
    db.execute("BEGIN")
    while changes := Pages(db).changes(revision, 32):
        revision = changes[-1].revision
        private -= {change.id for change in changes}
        private |= {change.id for change in changes if change.stored and change.stored.page.private}
    return private


def _anchor_documents(db: Database, public: set[int], private: set[int], analyser: Analyser) -> Iterator[Document]:
    db.execute("CREATE TEMP TABLE anchors (target, text, links)")
    counts: Counter[tuple[int, str]] = Counter()

    analysed = lru_cache(10_000)(lambda text: (analyser.words(text), "".join(name_of(text))))

    def spill() -> None:
        rows = ((target, text, links) for (target, text), links in counts.items() if 1 < len(text) <= _MAX_TEXT)
        db.executemany("INSERT INTO anchors VALUES (?, ?, ?)", rows)
        counts.clear()

    for source, targets, texts in Links(db).with_texts():
        links = zip(targets, texts, strict=False)
        if source in public:
            counts.update(links)
        elif source in private:  # its words must not become findable through a public page
            counts.update(link for link in links if link[0] in private)
        if len(counts) > _SPILL:
            spill()
    spill()
    for id, rows in groupby(db.execute(_NAMING_ANCHORS), itemgetter(0)):
        document = Document()
        document.add_integer("id", id)
        for _, text, count in list(rows)[:_TEXTS_PER_PAGE]:
            words, name = analysed(text)
            for _ in range(min(4, count.bit_length())):
                document.add_text("words", words)
                document.add_text("name", name)
        yield document


def _relative_ranks(db: Database) -> bytes:
    """A float for each URL id: its PageRank, where that of a page with no links to it is 1."""
    import numpy as np

    from crawler_project.pagerank import pagerank

    size = 1 + (db.value("SELECT max(id) FROM urls") or 0)
    ranks = pagerank(*Links(db).edges(), size, tolerance=1e-4)
    return (ranks / ranks.min()).astype(np.float32).tobytes()
