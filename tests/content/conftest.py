import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from crawler_project.cli.main import main
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages


@pytest.fixture
def run(capfd):
    """A command in this process, which is quicker than starting one."""

    def run(*arguments, code=0):
        capfd.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        assert status == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def exported(run):
    def rows(data="zhuwang-data"):
        rows = map(json.loads, run("export", "--data", data).out.splitlines())
        return {row["url"]: row | {"stored_at": None} for row in rows}

    return rows


@pytest.fixture
def found(run):
    def urls(query, data="zhuwang-data"):
        return [hit["url"] for hit in json.loads(run("search", query, "--json", "--data", data).out)["hits"]]

    return urls


@pytest.fixture
def pages():
    with closing(open_database("zhuwang-data")) as db:
        yield Pages(db)
