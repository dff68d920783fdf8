import csv
import json
from pathlib import Path

import pytest
from content.samples import pdf
from warcio.archiveiterator import ArchiveIterator

from crawler_project.config import Config
from crawler_project.extract.extractor import Extractor
from crawler_project.extract.jobs import Job
from crawler_project.user_content import page_from_row

ROWS = [
    {
        "url": "https://a.org/1",
        "title": "会议",
        "text": "第一行\u2028\n第二行",
        "published": "2024-03-05T09:30:00+08:00",
    },
    {"url": "https://b.org/1", "title": "会议", "text": "第一行\u2028\n第二行", "keywords": ["a, b"]},
    {"url": "https://a.org/2", "title": "=1+1", "text": "'@x", "price": -2.5, "code": "+86;=2", "private": True},
]
FILE = "http://a.org/download.jsp?id=7"


@pytest.fixture(autouse=True)
def stored(pages):
    for row in ROWS:
        pages.put(page_from_row(row), "user")


def test_export_lists_every_page_with_its_leader_and_extra_fields(run, exported):
    rows = exported()
    assert [row["duplicate_of"] for row in rows.values()] == [None, "https://a.org/1", None]
    assert [row["published"] for row in rows.values()] == ["2024-03-05T09:30:00+08:00", None, None]
    assert rows["https://a.org/2"]["fields"] == {"price": -2.5, "code": "+86;=2"}
    assert [json.loads(line)["title"] for line in run("export", "--public").out.splitlines()] == ["会议", "会议"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.csv", "out.warc.gz"])
def test_an_export_imports_as_the_same_pages(run, exported, name):
    run("export", "-o", name)
    run("import", name, "--data", "copy")
    assert exported("copy") == exported()


def test_csv_cells_stay_text_in_a_spreadsheet(run):
    run("export", "--format", "csv", "-o", "out")
    assert Path("out").read_bytes().startswith(b"\xef\xbb\xbfurl,title,text,published,")
    with Path("out").open(encoding="utf-8-sig", newline="") as file:
        *_, row = csv.DictReader(file)
    assert (row["title"], row["fields.code"], row["fields.price"]) == ("'=1+1", "'+86;=2", "-2.5")


def test_warcio_reads_back_the_fetched_bytes_and_a_private_file_stays_private(run, pages, exported):
    name = "报告.pdf".encode("gbk").decode("latin-1")
    result = Extractor(Config()).extract(
        Job(FILE, {"content-disposition": f"inline; filename={name}"}, pdf("text"), "年报")
    )
    result.page.private = True
    id = pages.put(result.page, "crawl", result.original)
    pages.db.execute("UPDATE urls SET anchor = '年报' WHERE id = ?", (id,))
    run("export", "-o", "out.warc")
    with Path("out.warc").open("rb") as file:
        records = {
            record.rec_headers.get_header("WARC-Target-URI"): (record.rec_type, record.content_stream().read())
            for record in ArchiveIterator(file, check_digests="raise")
        }
    assert records.keys() == {None, *exported()}
    assert records[FILE] == ("response", pdf("text"))
    run("import", "out.warc", "--data", "copy")
    assert exported("copy") == exported()
