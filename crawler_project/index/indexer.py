"""Keeps the index equal to the store.

Invariant: a generation is written only under its writer lock, and generations are made, published and removed only
under the build lock. Whoever lacks a lock waits for its holder's result, so many processes may do this at once.
"""

import time
from contextlib import closing
from pathlib import Path

from crawler_project.index import link_signals
from crawler_project.index.follower import BUILD_LOCK, REBUILD_REQUEST
from crawler_project.index.layout import Generation, IndexFailure, Recipe, Settings, index_errors, remove_others
from crawler_project.index.schema import open_index
from crawler_project.index.writer import Writer
from crawler_project.locks import held
from crawler_project.store.database import Database, open_database
from crawler_project.store.pages import Pages

_QUICKLY_CHECKED = 50_000_000  # bytes


def _opens(generation: Generation | None) -> Generation | None:
    if generation is None:
        return None
    try:
        with index_errors(), held(generation.folder / "links.lock", wait=False) as links_are_still:
            open_index(generation.folder / "pages")
            open_index(generation.folder / "passages")
            if links_are_still and (links := generation.links()):
                open_index(links)
                (links / "pagerank").stat()
    except IndexFailure:
        return None
    return generation


def serving(db: Database, settings: Settings) -> Generation:
    """The generation that serves. If none can, an empty one does at once, so that results appear as it fills."""
    while not (generation := _opens(Generation.current(db))):
        with held(db.folder / BUILD_LOCK):
            if not _opens(Generation.current(db)):
                generation = Generation.create(db, Recipe.of(settings, db))
                generation.publish()
                remove_others(generation)
                return generation
    return generation


def needs_rebuild(db: Database, generation: Generation, settings: Settings, tidy: bool = True) -> bool:
    requested = (db.folder / REBUILD_REQUEST).exists()
    return requested or generation.recipe != Recipe.of(settings, db) or (tidy and generation.is_bloated())


def fill(db: Database, generation: Generation) -> bool:
    """Bring it up to the store's present revision. False if another process is writing it and has not got there."""
    target = Pages(db).revision()
    if generation.cursor().revision < target:
        with held(generation.folder / "writer.lock", wait=False) as mine:
            if not mine:
                return False
            with closing(Writer(db, generation)) as writer:
                while writer.cursor.revision < target and writer.advance():
                    pass
                writer.commit()
    return True


def _is_held(lock: Path) -> bool:
    with held(lock, wait=False) as mine:
        return not mine


def _catch_up(db: Database, settings: Settings, with_links: bool) -> None:
    """Slow upkeep that another process has in hand is not waited for, bar the link signals if `with_links`."""
    target = Pages(db).revision()
    generation = serving(db, settings)
    if fits := generation.recipe == Recipe.of(settings, db):
        while generation.cursor().revision < target and not fill(db, generation):
            time.sleep(0.02)
            generation = Generation.current(db) or serving(db, settings)
    if needs_rebuild(db, generation, settings) and not (fits and _is_held(db.folder / BUILD_LOCK)):
        rebuild(db.folder, settings, instead_of=generation)
        generation = serving(db, settings)
        if generation.cursor().revision < target:  # another process rebuilt it, and began earlier
            _catch_up(db, generation.recipe.settings, with_links)
    if with_links or not _is_held(generation.folder / "writer.lock"):
        link_signals.refresh(db.folder, generation)
    sweep(db, generation)


def sweep(db: Database, generation: Generation) -> None:
    """Remove the generations that were still being written when this one replaced them."""
    if sum(entry.is_dir() for entry in generation.folder.parent.iterdir()) > 1:
        with held(db.folder / BUILD_LOCK, wait=False) as mine:
            if mine and (current := Generation.current(db)):
                remove_others(current)


def rebuild(data: Path, settings: Settings, instead_of: Generation | None = None) -> None:
    """With `instead_of`, do nothing if another process has replaced that generation meanwhile."""
    with closing(open_database(data)) as db, held(data / BUILD_LOCK):
        if old := Generation.current(db):
            if instead_of and old.folder != instead_of.folder:
                return
            remove_others(old)  # what a killed rebuild left
        (data / REBUILD_REQUEST).touch()
        generation = Generation.create(db, Recipe.of(settings, db))
        fill(db, generation)
        link_signals.refresh(data, generation)
        fill(db, generation)  # what was stored meanwhile, which the old one may already show
        generation.publish()
        (data / REBUILD_REQUEST).unlink(missing_ok=True)
        remove_others(generation)


def catch_up(db: Database, settings: Settings, with_links: bool = False) -> None:
    """Return once all that is stored is searchable. Rebuild if the files prove to be damaged."""
    try:
        with index_errors():
            _catch_up(db, settings, with_links)
    except IndexFailure:
        with index_errors():
            if (generation := Generation.current(db)) and generation.is_intact():
                _catch_up(db, settings, with_links)  # it may only have been replaced under our feet
            else:
                rebuild(db.folder, settings)


def make_searchable(db: Database, settings: Settings) -> None:
    """For a single search: index what nobody else is indexing, and keep the settings that the index was built with."""
    with index_errors():
        generation = Generation.current(db)
        settings = generation.recipe.settings if generation else settings
        if generation and _opens(generation):
            if generation.is_intact(_QUICKLY_CHECKED):
                fill(db, generation)
            else:
                rebuild(db.folder, settings, instead_of=generation)
            return
    catch_up(db, settings)
