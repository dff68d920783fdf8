import pytest

from crawler_project.config import load_config
from crawler_project.config.vertical import Vertical
from crawler_project.errors import BadInput
from crawler_project.extract.html.vertical import links_to_follow

PAGE = """<meta name=sku content=A-17><h1>Lamp</h1><p class=price>售价：<b>¥1,299.50</b></p><p id=views>阅读 1.2万</p>
<time datetime=2024-03-05>yesterday</time><div class=maker>Acme<p>Works</p>Ltd<script>x()</script></div>
<ul class=items><li><a href=" /1">One</a><li><a href=2.html>Two</a></ul><a class=next href="?page=2">Next</a>"""


@pytest.fixture
def settings(tmp_path):
    def load(rules):
        (tmp_path / "zhuwang.toml").write_text(f'[site."site.test".vertical]\n{rules}', encoding="utf-8")
        return load_config()

    return load


def test_extra_fields_are_read_by_css_or_xpath(settings, new_reader):
    read = new_reader(
        settings("""
        fields.price = {css = ".price", type = "number"}
        fields.views = {xpath = "//p[@id='views']", type = "number"}
        fields.items = {xpath = "count(//li)", type = "number"}
        fields.listed = {css = "time", type = "date"}
        fields.maker = {css = ".maker"}
        fields.sku = {css = "meta[name=sku]::attr(content)"}
        fields.absent = {css = ".colour"}
        fields.no_number = {css = "h1", type = "number"}
        """)
    )
    expected = {"price": 1299.5, "views": 12000, "items": 2, "listed": "2024-03-05", "maker": "Acme Works Ltd"}
    assert read(PAGE).fields == expected | {"sku": "A-17"}
    assert read(PAGE, "http://other.test/").fields == {}


@pytest.mark.parametrize("details", [".items a", ".items", "//ul//a/@href", "li a::attr(href)", "(//li)"])
def test_a_rule_may_select_links_their_block_or_their_addresses(details):
    assert links_to_follow(Vertical(paging="a.next", details=details), PAGE) == (["?page=2"], ["/1", "2.html"])


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('paging = "a["', "`paging` has a bad selector"),
        ('details = "//a[@"', "`details` has a bad selector"),
        ('fields.a = {css = "p:nonsense"}', "`css` has a bad selector"),
        ('fields.a = {xpath = "nonsense(//p)"}', "`xpath` has a bad selector"),
        ('fields.a = {css = "p", xpath = "//p"}', "one of `css` and `xpath`"),
        ('fields."a b" = {css = "p"}', "field name 'a b'"),
    ],
)
def test_a_bad_rule_is_named_when_settings_load(settings, rules, message):
    with pytest.raises(BadInput, match=message):
        settings(rules)
