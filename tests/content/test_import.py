import gzip
import io
import json
from pathlib import Path

import pytest
from content.samples import docx, paragraph, pdf
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.model import Page
from crawler_project.transfer.items import Entry
from crawler_project.transfer.sources import Sources
from crawler_project.user_content import COLUMNS, page_from_row

ROWS = [
    {
        "url": "https://a.org/1",
        "title": "国际会议",
        "text": "请在周五之前提交申请材料，\n逾期不再受理。",
        "published": "2024-03-05",
    },
    {"url": "https://a.org/2", "title": "Opening hours", "text": 'Nine, "or so"', "published": None},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = """url,title,text,published
https://a.org/1,国际会议,"请在周五之前提交申请材料，
逾期不再受理。",2024-03-05
https://a.org/2,Opening hours,"Nine, ""or so\""",
"""


def read(content, name="rows", **options):
    """The pages in a file, and its problems."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    items = list(Sources(Config(), **options).items(name))
    problems = [": ".join(item) for item in items if not isinstance(item, Entry)]
    return [item.page for item in items if isinstance(item, Entry)], problems


VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
SAVED = {
    "json lines": JSONL,
    "json with a BOM and blank lines": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "json in GBK": JSONL.encode("gbk"),
    "json in UTF-16": JSONL.encode("utf-16"),
    "json from pandas": JSONL.replace("null", "NaN"),
    "json array": json.dumps(ROWS, indent=2),
    "gzip": gzip.compress(JSONL.encode()),
    "csv": CSV,
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "GBK": CSV.encode("gbk"),
    "GBK after much ASCII": (CSV[:25] + ",,,\n" * 30_000 + CSV[25:]).encode("gbk"),
    "tabs in UTF-16": CSV.replace(",", "\t").replace("Nine\t", "Nine,").encode("utf-16"),
    "semicolons": CSV.replace(",", ";").replace("Nine;", "Nine,"),
    "a title and empty rows": f"新闻列表,,,\n\n{CSV},,,\n\n",
    "other names": CSV.replace("url,title,text,published", "链接, Title ,正文,发布时间"),
    "a Chinese date": CSV.replace("2024-03-05", "2024年3月5日"),
    "a spreadsheet's date": CSV.replace("2024-03-05", "2024/3/5 0:00"),
    "a spreadsheet's day number": CSV.replace("2024-03-05", "45356"),
    "an English date": CSV.replace("2024-03-05", "05 Mar 2024"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_same_pages_as_a_clean_one(how):
    pages, problems = read(SAVED[how])
    assert problems == []
    assert [{name: getattr(page, name) for name in ROWS[0]} for page in pages] == ROWS
    assert [(page.language, page.fields) for page in pages] == [("zh", {}), ("en", {})]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"url": "https://a.org/x", "title": ', "not valid JSON"),
        (b'"text"', "not a JSON object"),
        (b"[" * 200_000, "not valid JSON"),
        (b'{"url": "Total", "title": ""}', "is not a URL"),
        (b'{"title": "no address"}', "`url` is missing"),
        (b'{"url": "javascript:alert(1)", "title": "x"}', "not an http or https URL"),
        (b'{"url": "a.org/x", "name": "x"}', "neither a `title` nor a `text`"),
        (b'{"url": "a.org/x", "text": {"a": 1}}', "`text` must be text"),
        (b'{"url": "a.org/x", "text": "\xff"}', "not text in this encoding"),
        (b'{"url": "a.org/x", "text": "\\ud800"}', "not text in this encoding"),
        (b'{"url": "a.org/x", "text": "%b"}' % (b"x" * 2_000_001), "limit of 2,000,000"),
        (b'{"url": "a.org/x", "text": "x", "published": "2024-02-30"}', "no such date"),
        (b'{"url": "a.org/x", "text": "x", "published": "03/05/2024"}', "--dates"),
        (b'{"url": "a.org/x", "text": "x", "private": "maybe"}', "true or false"),
    ],
    ids=range(14),
)
def test_a_bad_row_is_reported_with_its_line_and_the_rest_are_kept(line, cause):
    first, second = JSONL.encode().splitlines()
    pages, [problem] = read(b"\n".join([first, b"", line, second]))
    assert [page.title for page in pages] == ["国际会议", "Opening hours"]
    assert problem.startswith("rows: line 3: ")
    assert cause in problem


def test_a_stray_quote_or_comma_in_csv_costs_only_its_row():
    pages, problems = read(
        'url,title\na.org/1,"two\nlines"\na.org/2,"open\na.org/3,ok\na.org/4,one, two\na.org/5,"ok"\n'
    )
    assert [page.url[-1] for page in pages] == ["1", "3", "5"]
    assert [problem.split(": ")[1] for problem in problems] == ["line 4", "line 6"]


def test_csv_with_no_header_says_what_it_needs():
    assert "`url` column" in read("a.org/1,title,text\n")[1][0]


def test_an_ambiguous_date_is_read_as_the_user_says():
    assert read("url,title,date\na.org,x,03/05/2024", day_first=True)[0][0].published == "2024-05-03"


def test_other_columns_become_extra_fields_and_codes_stay_text():
    [page], _ = read("url,title,price,code,Room\na.org,x,12.5,007,\n")
    assert page.fields == {"price": 12.5, "code": "007"}
    [page], _ = read('url,title,a,b,c\na.org,x,"1,200.5",１２,1.25E+01\n')
    assert page.fields == {"a": 1200.5, "b": 12, "c": 12.5}
    [page], _ = read("url;title;a;b;c\na.org;x;12,5;1.200,5;1,200\n")
    assert page.fields == {"a": 12.5, "b": 1200.5, "c": "1,200"}


@given(st.dictionaries(st.sampled_from([*COLUMNS, "x", ""]), st.recursive(VALUES, st.lists), max_size=4))
def test_any_row_is_a_page_or_a_one_line_error(row):
    try:
        page = page_from_row({"url": "a.org", "title": "x"} | row)
    except BadInput as error:
        assert "\n" not in str(error)
    else:
        assert msgpack.decode(msgpack.encode(page), type=Page) == page


def test_rows_from_standard_input_are_searchable_when_import_exits(zhuwang, found):
    done = zhuwang("import", "-", input=JSONL + "oops\x1b[2J\n", code=1)
    assert "standard input: line 3" in done.stderr
    assert "Imported 2 documents; 1 refused" in done.stderr
    assert found("交申") == ["https://a.org/1"]


def test_a_large_import_is_all_searchable_when_it_exits(run, found):
    Path("rows.csv").write_text("url,title\n" + "".join(f"a.org/{number},word{number}\n" for number in range(2500)))
    assert "2,500" in run("import", "rows.csv").err
    assert (found("word0"), found("word2499")) == (["http://a.org/0"], ["http://a.org/2499"])


def test_a_missing_path_stops_the_import_before_anything_is_stored(run):
    Path("rows.jsonl").write_text(JSONL, encoding="utf-8")
    assert "'typo.csv'" in run("import", "rows.jsonl", "typo.csv", code=2).err
    assert not Path("zhuwang-data").exists()


def test_a_row_that_replaces_an_earlier_one_is_pointed_out(run, exported):
    Path("rows.csv").write_text("url,title\na.org/faq#1,first\na.org/faq#2,second\n")
    assert "line 3: replaces an earlier document" in run("import", "rows.csv").err
    assert exported()["http://a.org/faq"]["title"] == "second"


def test_a_private_document_stays_private_until_the_user_says_otherwise(run, exported):
    Path("zhuwang.toml").write_text('[site."inner.org"]\nprivate = true')
    Path("rows.csv").write_text("url,title\na.org/,x\ninner.org/,y\n")
    seen = []
    for flags in ([], ["--private"], [], ["--no-private"]):
        run("import", "rows.csv", *flags)
        seen.append([row["private"] for row in exported().values()])
    assert seen == [[False, True], [True, True], [True, True], [False, False]]


def test_a_folder_of_files_is_imported_and_even_a_broken_one_is_found_by_name(run, exported, found):
    files = {
        "通知/奖学金.docx": docx(paragraph("申请截止")),
        "guide.pdf": pdf("图书馆开放时间"),
        "budget_2024.pdf": b"%PDF-1.4 broken",
        "big.txt": b"words " * 5000,
        "rows.jsonl": JSONL.encode(),
        "photo.jpg": b"\xff\xd8",
        ".git/notes.txt": b"hidden",
    }
    for name, body in files.items():
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_bytes(body)
    Path("zhuwang.toml").write_text("max_download_mb = 0.01")
    err = run("import", "docs", "--base-url", "https://b.org/files").err
    assert "budget_2024.pdf: the file is damaged" in err
    assert "Imported 6 documents; 1 passed over" in err
    assert "0.01 MB" in exported()["https://b.org/files/big.txt"]["note"]
    assert found("截止") == ["https://b.org/files/%E9%80%9A%E7%9F%A5/%E5%A5%96%E5%AD%A6%E9%87%91.docx"]
    assert found("budget") == ["https://b.org/files/budget_2024.pdf"]


def test_a_warc_from_another_crawler_gives_its_pages_up_to_where_it_is_cut(run, exported):
    html = "<title>会议</title><p>国际会议将于周五举行。".encode("gbk")
    answers = [
        (
            "page",
            "200 OK",
            [("Content-Type", "text/html; charset=gbk"), ("Content-Encoding", "gzip")],
            gzip.compress(html),
        ),
        ("gone", "404 Not Found", [("Content-Type", "text/html")], html),
        ("secret", "200 OK", [("Content-Type", "text/html"), ("X-Robots-Tag", "noindex")], html),
        ("logo", "200 OK", [("Content-Type", "image/png")], b"\x89PNG"),
        ("cut", "200 OK", [("Content-Type", "text/plain")], b"words " * 100),
    ]
    writer = WARCWriter(archive := io.BytesIO(), gzip=False)
    for path, status, headers, body in answers:
        http = StatusAndHeaders(status, headers, protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(
                f"http://a.org/{path}", "response", io.BytesIO(body), len(body), http_headers=http
            )
        )
    Path("crawl.warc").write_bytes(archive.getvalue()[:-100])
    assert "record 5: it is cut short" in run("import", "crawl.warc", code=1).err
    [row] = exported().values()
    assert (row["url"], row["source"]) == ("http://a.org/page", "crawl")
    assert "国际会议将于周五举行" in row["text"]
