"""Opens the database, and brings its format up to date.

Invariant: a migration is one transaction, so a database is always wholly in one format.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crawler_project.errors import ZhuwangError
from crawler_project.locks import held

FILE_NAME = "store.sqlite"
MIGRATIONS = Path(__file__).with_name("migrations")  # folder N holds the SQL that makes format N from format N - 1


class Database(sqlite3.Connection):
    """One thread at a time may use a connection."""

    folder: Path

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction it is part of that one."""
        if self.in_transaction:
            yield
            return
        try:
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                if self.in_transaction:
                    self.execute("ROLLBACK")
        except sqlite3.OperationalError as error:
            full = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            cause = f"the disk is full or failing ({error})" if full else error
            raise ZhuwangError(f"cannot write to {self.folder}: {cause}; what was stored before is intact") from error

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def recall(self, key: str) -> Any:
        return self.value("SELECT value FROM facts WHERE key = ?", key)

    def remember(self, key: str, value: str | float | bytes) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (key, value))


def open_database(folder: str | Path, *, create: bool = True, migrations: Path = MIGRATIONS) -> Database:
    folder = Path(folder)
    if not create and not (folder / FILE_NAME).exists():
        raise ZhuwangError(f"{folder} holds no data yet: run `zhuwang crawl URL`, or name another folder with --data")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may come to hold private pages
        db = sqlite3.connect(folder / FILE_NAME, timeout=60, autocommit=True, check_same_thread=False, factory=Database)
        db.folder = folder
        _migrate(db, migrations)
    except (OSError, sqlite3.DatabaseError) as error:
        raise ZhuwangError(f"cannot open the data folder {folder}: {error}") from error
    return db


def _migrate(db: Database, migrations: Path) -> None:
    latest = max(int(step.name) for step in migrations.iterdir())
    found = db.value("PRAGMA user_version")
    if found > latest:
        db.close()
        raise ZhuwangError(f"{db.folder} is in format {found}, and this Zhuwang reads up to {latest}: upgrade Zhuwang")
    db.executescript("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864")
    if found == latest:
        return
    # Changing the journal mode does not wait for a lock as other statements do.
    with held(db.folder / "migrate.lock"):
        db.execute("PRAGMA journal_mode = WAL")
        with db.transaction():
            for version in range(db.value("PRAGMA user_version") + 1, latest + 1):
                for script in sorted((migrations / str(version)).glob("*.sql")):
                    db.executescript(script.read_text(encoding="utf-8"))
                db.execute(f"PRAGMA user_version = {version}")
