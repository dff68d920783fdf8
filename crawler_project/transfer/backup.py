"""Copies all that cannot be rebuilt.

Invariant: a backup is made under another name and then renamed, so one that exists is whole.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from crawler_project.config import Config, loading
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

_OTHER_FILES = ("admin-token", "*.npz")


def back_up(config: Config, target: Path) -> int:
    """Returns the number of pages. A crawl may be running: each database is copied from one snapshot."""
    data, target = Path(config.data), target.resolve()
    open_database(data, create=False).close()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise BadInput(f"{target} exists already: name a new or empty folder")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=f"{target.name}.partial-", dir=target.parent, ignore_cleanup_errors=True
    ) as name:
        draft = Path(name)
        try:
            for path in data.glob("*.sqlite"):
                with (
                    closing(sqlite3.connect(path, timeout=60)) as source,
                    closing(sqlite3.connect(draft / path.name)) as copy,
                ):
                    source.backup(copy)
        except sqlite3.Error as error:
            raise ZhuwangError(f"cannot copy {data} to {target}: {error}") from error
        for path in (path for pattern in _OTHER_FILES for path in data.glob(pattern)):
            shutil.copy2(path, draft)
        if config.file:
            shutil.copy2(config.file, draft / loading.FILE_NAME)
        with closing(open_database(draft)) as db:
            db.remember("store_id", os.urandom(16).hex())  # no index of the original may be taken for the copy's
            count = Pages(db).count()
        for path in draft.iterdir():
            _flush(path)
        draft.replace(target)
    _flush(target.parent)
    return count


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
