"""Seeds and settings as people write them."""

from pathlib import Path

import pytest
from websites import Site

from crawler_project.config import load_config
from crawler_project.crawl.seeds import listening_in, read_seeds
from crawler_project.errors import BadInput

SEEDS = ["http://example.edu.cn/", "https://lib.example.edu.cn/a?b=1"]


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfexample.edu.cn\r\n\r\n# the library\r\n  HTTPS://Lib.example.edu.cn/a?b=1  # new\r\n",
        "学校网站\n名称,网址,备注\n主页,example.edu.cn,1.5\n,,\n图书馆,https://lib.example.edu.cn/a?b=1,2024\n".encode(
            "gbk"
        ),
        'name;url\n"Home; main";"example.edu.cn"\nLibrary;https://lib.example.edu.cn/a?b=1\n'.encode("utf-16"),
        b"example.edu.cn,2024-03-05\nhttps://lib.example.edu.cn/a?b=1,2024-03-06\n",
        b"url\tnote\nexample.edu.cn\thome\nhttps://lib.example.edu.cn/a?b=1\t\n",
        b"http://example.edu.cn/,home\nhttps://lib.example.edu.cn/a?b=1,library\n",
        "ｅｘａｍｐｌｅ。edu。cn，https：//lib.example.edu.cn/a?b=1".encode(),
    ],
)
def test_a_seeds_file_gives_the_same_however_it_was_saved(saved):
    Path("seeds").write_bytes(saved)
    assert read_seeds(Path("seeds")) == SEEDS


def test_commas_inside_a_url_stay():
    Path("seeds").write_text("http://a.test/map?at=31.2,121.4\nhttp://a.test/p;v=2\n")
    assert read_seeds(Path("seeds")) == ["http://a.test/map?at=31.2,121.4", "http://a.test/p;v=2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.test\nftp://a.test/\n", "line 2"),
        ("a.test\n\nexample\n", "line 3"),
        ("# none\n", "no URL"),
        ("PK\3\4", "Office"),
    ],
)
def test_a_bad_seeds_file_is_refused_with_the_cause(text, message):
    Path("seeds").write_text(text)
    with pytest.raises(BadInput, match=message):
        read_seeds(Path("seeds"))


def test_an_address_range_seeds_the_servers_in_it_and_is_bounded():
    site = Site()
    address, port = site.name.split(":")
    assert listening_in([f"{address}/29"], (int(port),)) == [f"{site.url}/"]
    with pytest.raises(BadInput, match="limit is 65,536"):
        listening_in(["127.0.0.0/8"], (80,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dealy = 1", "unknown setting `dealy`; did you mean `delay`?"),
        ("delay = -1", "bad value for `delay`"),
        ('scope = "site"', "not one of"),
        ('[site."a.test"]\nrendr = true', "did you mean `render`?"),
        ("[site.www.a.test]\ndelay = 1", "put a host with dots in quotes"),
        ('exclude = ["("]', "`exclude` has a bad regular expression"),
        ('[[job]]\nname = "a"\ncron = "daily"', "`cron` is 'daily'"),
        ('seeds = ["a.test"]\nstrategy = "best"', "bad value for `strategy`"),
        ("delay = ", "zhuwang.toml: Invalid value"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(user, text, message):
    Path("zhuwang.toml").write_text(text)
    (line,) = user.run("crawl", code=2).stderr.splitlines()
    assert message in line


def test_a_site_section_overrides_the_top_and_a_flag_overrides_both():
    Path("zhuwang.toml").write_text('delay = 2\ndepth = 3\n[site."*.a.test"]\ndelay = 5\nper_host = 2')
    site = load_config(per_host=4).for_site("www.a.test")
    assert (site.delay, site.depth, site.per_host) == (5, 3, 4)
    assert load_config().for_site("b.test").delay == 2
