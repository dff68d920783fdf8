import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from soundness import FORMAT, check_sound, stored_pages, write_next_format
from stress_kills import WORDS, write_rows
from synthetic_web import SyntheticWeb

from crawler_project.cli.main import main
from crawler_project.errors import ZhuwangError
from crawler_project.store.database import open_database

DATA = Path("data")
WRITING = [
    ["crawl", "http://127.0.0.1:9/"],
    ["import", "rows.jsonl"],
    ["reindex"],
    ["doc", "delete", "https://example.org/1"],
]
READING = [["status"], ["export"], ["search", "first"], ["why", "https://example.org/1"]]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    rows = write_rows(folder / "rows.jsonl", range(30), "first")
    subprocess.run(["zhuwang", "import", rows, "--data", DATA], cwd=folder, check=True)
    return folder


@pytest.fixture
def stored(imported, tmp_path):
    shutil.copytree(imported, tmp_path, dirs_exist_ok=True)
    return stored_pages(imported / DATA)


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def rows_by_table():
    with closing(sqlite3.connect(DATA / "store.sqlite")) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}


def on_a_small_disk(kilobytes, *arguments):
    """A tmpfs that only this command sees. Where mounting is not allowed, a limit on each file's size stands in."""
    mount = f"mount -t tmpfs -o size={kilobytes}k tmpfs disk"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    Path("disk").mkdir()
    can_mount = shutil.which("unshare") and subprocess.run([*private, mount], capture_output=True).returncode == 0
    shell, limit = (private, mount) if can_mount else (["sh", "-c"], f"ulimit -f {kilobytes}")
    script = f'{limit} && mv data disk/ && zhuwang "$@" --data disk/data; code=$?; mv disk/data .; exit $code'
    return subprocess.run([*shell, script, "sh", *arguments], capture_output=True, text=True, timeout=120)


def assert_told_of_a_full_disk(done):
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert any(cause in done.stderr.splitlines()[-1] for cause in ("disk is full", "No space left", "too large"))


def test_a_full_disk_stops_a_crawl_and_it_goes_on_once_there_is_room(zhuwang):
    web = SyntheticWeb(hosts=2, pages=150, words=2000)
    open_database(DATA).close()
    with web.serving():
        crawl = ["crawl", *web.seeds, "--delay", "0", "--per-host", "2"]
        assert_told_of_a_full_disk(on_a_small_disk(2000, *crawl))
        kept = stored_pages(DATA)
        assert 0 < len(kept) < web.pages
        zhuwang(*crawl, "--data", DATA)
    assert kept.items() <= stored_pages(DATA).items()
    assert set(stored_pages(DATA)) == set(map(web.url, range(web.pages)))
    check_sound(DATA, WORDS)


def test_a_full_disk_stops_an_import_and_harms_nothing(stored):
    write_rows(Path("more.jsonl"), range(100, 2000), "second")
    assert_told_of_a_full_disk(on_a_small_disk(1000, "import", "more.jsonl"))
    assert stored.items() <= stored_pages(DATA).items()
    check_sound(DATA, WORDS)


@pytest.mark.parametrize("arguments", WRITING, ids=lambda arguments: arguments[0])
def test_a_read_only_folder_is_named_in_one_line(arguments, stored, program):
    # Root may write anywhere, unless it gives that right up.
    as_a_user = (
        [program("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    )
    before = files_in(DATA)
    subprocess.run(["chmod", "-R", "a-w", DATA], check=True)
    done = subprocess.run(
        [*as_a_user, "zhuwang", *arguments, "--data", DATA], capture_output=True, text=True, timeout=120
    )
    subprocess.run(["chmod", "-R", "u+w", DATA], check=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert str(DATA.absolute()) in line
    assert any(cause in line for cause in ("readonly", "read-only", "Permission denied"))
    assert files_in(DATA) == before


@pytest.mark.parametrize(
    "arguments", [*WRITING, *READING, ["serve", "--port", "0"]], ids=lambda arguments: arguments[0]
)
def test_a_folder_from_a_newer_version_is_refused_untouched(arguments, stored):
    open_database(DATA, migrations=write_next_format(Path("migrations"))).close()
    before = files_in(DATA)
    done = subprocess.run(["zhuwang", *arguments, "--data", DATA], capture_output=True, text=True, timeout=120)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"format {FORMAT + 1}" in line and "upgrade" in line
    assert files_in(DATA) == before


def test_a_migration_keeps_every_row(stored):
    before = rows_by_table()
    with closing(open_database(DATA, migrations=write_next_format(Path("migrations")))) as db:
        assert db.value("PRAGMA user_version") == FORMAT + 1
    after = rows_by_table()
    assert after.pop("notes")
    assert after == before
    check_sound(DATA, WORDS)


def test_a_migration_that_fails_leaves_the_old_format_in_use(stored, capsys):
    before, migrations = rows_by_table(), write_next_format(Path("migrations"))
    (migrations / str(FORMAT + 1) / "3.sql").write_text("DELETE FROM pages; SELECT * FROM no_such_table;")
    with pytest.raises(ZhuwangError, match="no_such_table"):
        open_database(DATA, migrations=migrations)
    assert rows_by_table() == before
    assert main(["status", "--json", "--data", str(DATA)]) == 0
    assert json.loads(capsys.readouterr().out)["pages"] == len(stored)
