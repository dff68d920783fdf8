import itertools
from urllib.parse import parse_qsl

import pytest

from crawler_project.config import load_config
from crawler_project.errors import BadInput
from crawler_project.model import Kind
from crawler_project.reasons import Reason
from spiders.download.checks import check_access

FORM = """<title>Log in</title><form action="/search"><input name=q></form>
<form action="{action}" method=post><input type=hidden name=token value="t&amp;1"><input name=user>
<input type=password name=pass><input type=checkbox name=spam><input type=checkbox name=stay checked>
<select name=role><option value=a>A<option selected value=b>B</select><button name=go value=in>Go</button></form>"""
ALL_THREE = 'username = "me"\npassword = "${SECRET}"\nheaders = { X-Key = "${SECRET}" }\ncookies = { id = "${SECRET}" }'


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")


def credentials_in(request):
    return [request.headers[name] for name in ("authorization", "x-key", "cookie") if name in request.headers]


@pytest.fixture
def members(serve):
    """A site whose pages need the session that its form gives."""

    def start(stranger=(302, {"Location": "/login?next=x"}, ""), action="/session"):
        numbers = itertools.count()

        def session(request):
            expected = {"token": "t&1", "stay": "on", "role": "b", "go": "in", "user": "张三", "pass": "hunter2"}
            if dict(parse_qsl(request.body.decode())) != expected or "form=1" not in request.headers["cookie"]:
                return FORM.format(action=action)
            server.session = f"session={next(numbers)}"
            return 303, {"Location": "/", "Set-Cookie": f"{server.session}; HttpOnly"}, ""

        def page(request):
            return "members only" if server.session in request.headers.get("cookie", "") else stranger

        form = (200, {"Set-Cookie": "form=1", "Content-Type": "text/html; charset=utf-8"}, FORM.format(action=action))
        server = serve({"/login": form, "/session": session, "*": page})
        server.session = "none yet"
        fields = '{ user = "张三", pass = "${SECRET}" }'
        server.settings = f'[site."{server.site}"]\nlogin = {{ url = "{server.url}/login", fields = {fields} }}\n'
        return server

    return start


def test_basic_auth_headers_and_cookies_go_to_their_site_only(serve, fetcher):
    server, other = serve({"*": (200, {"Set-Cookie": "session=1"}, "")}), serve({"*": ""})
    client = fetcher(f'[site."{server.site}"]\n{ALL_THREE}\n[site."127.0.0.1"]\n{ALL_THREE}')
    for url in (server.url, server.url, other.url):
        client.get(f"{url}/")
    assert credentials_in(server.log[-1]) == ["Basic bWU6aHVudGVyMg==", "hunter2", "id=hunter2; session=1"]
    assert [credentials_in(request) for request in other.log] == [[]]


@pytest.mark.parametrize(
    ("top", "section", "is_sent"),
    [
        ("", "", False),
        ('seeds = ["site.test"]', "", False),
        ('seeds = ["https://site.test/", "http://site.test/"]', "", False),
        ('seeds = ["http://site.test/"]', "", True),
        ("", "plain_http = true", True),
    ],
)
def test_credentials_go_over_plain_http_only_if_the_user_says_so(serve, fetcher, top, section, is_sent):
    proxy = serve({"*": lambda request: "in" if credentials_in(request) else (401, {}, "")})
    client = fetcher(f'proxy = "{proxy.url}"\n{top}\n[site."site.test"]\n{section}\n{ALL_THREE}')
    if is_sent:
        assert client.get("http://site.test/").body == b"in"
    else:
        assert "plain_http" in client.failure("http://site.test/").detail
    assert client.get("http://www.site.test/").status == 401


def test_many_pages_share_one_login(members, fetcher):
    server = members()
    answers = fetcher(server.settings + "per_host = 4").get_all([f"{server.url}/{number}" for number in range(8)])
    assert {answer.body for answer in answers} == {b"members only"}
    assert server.paths.count("/session") == 1


@pytest.mark.parametrize("stranger", [(302, {"Location": "/login?next=x"}, ""), (401, {}, ""), FORM])
def test_it_logs_in_again_when_the_session_expires(members, fetcher, stranger):
    server = members(stranger)
    client = fetcher(server.settings + "per_host = 4")
    client.get(f"{server.url}/robots.txt", kind=Kind.ROBOTS)
    server.session = "expired"
    assert {answer.body for answer in client.get_all([f"{server.url}/{n}" for n in range(4)])} == {b"members only"}
    assert server.paths.count("/session") == 2


def test_the_steps_of_a_login_keep_the_delay(members, fetcher):
    server = members()
    fetcher(server.settings + "delay = 0.1").get(f"{server.url}/page")
    assert server.paths == ["/login", "/session", "/", "/page"]
    assert min(after.at - before.at for before, after in itertools.pairwise(server.log)) >= 0.1


def test_a_wrong_password_is_tried_once_and_not_shown(members, fetcher, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter3")
    server = members()
    client = fetcher(server.settings)
    for failure in [client.failure(f"{server.url}/{number}") for number in range(3)]:
        assert (failure.reason, failure.detail) == (Reason.login, "the site refused the login; check `login.fields`")
    assert server.paths == ["/login", "/session"]


def test_the_password_follows_neither_a_form_nor_a_redirect_to_another_origin(members, serve, fetcher):
    other = serve({"*": ""})
    server = members(action=f"{other.url}/session")
    assert other.url in fetcher(server.settings).failure(f"{server.url}/").detail
    assert not other.log
    server = members()
    server.routes["/session"] = (307, {"Location": f"{other.url}/"}, "")
    fetcher('allow_networks = ["127.0.0.1"]\n' + server.settings).get(f"{server.url}/login-free")
    assert {(request.method, request.body, request.headers["cookie"]) for request in other.log} == {("GET", b"", None)}


def test_single_sign_on_works_and_its_session_stays_out_of_the_crawl(members, serve, fetcher):
    portal = members()
    site = serve(
        {"/ticket": (302, {"Location": "/", "Set-Cookie": "in=1"}, ""), "/": lambda r: str(r.headers["cookie"])}
    )
    portal.routes["/"] = (302, {"Location": f"{site.url}/ticket"}, "")
    client = fetcher(portal.settings.replace(f'"{portal.site}"', f'"{site.site}"'))
    assert client.get(f"{site.url}/").body == b"in=1"
    assert client.get(f"{portal.url}/private").status == 302
    assert portal.log[-1].headers["cookie"] is None


def test_an_old_gbk_form_in_a_table_is_filled_in(members, fetcher):
    server = members()
    form = "<table><form action=/session><tr><td><input name=user><input type=PASSWORD name=pass></tr></form></table>"
    server.routes |= {"/login": (200, {"Content-Type": "text/html; charset=gb2312"}, form), "/session": "", "/": ""}
    fetcher(server.settings).get(f"{server.url}/")
    assert server.log[1].body == b"user=%D5%C5%C8%FD&pass=hunter2"


def test_links_that_log_out_are_not_followed(members, fetcher):
    server = members()
    client = fetcher(server.settings)
    for path in ("logout", "users/sign_out", "member.php?action=logout&x=1", "Logout.aspx"):
        assert client.failure(f"{server.url}/{path}").reason is Reason.excluded
    assert client.get(f"{server.url}/help/how-to-logout").body == b"members only"


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ('username = "me"\npassword = "${UNSET}"', "`password` needs the environment variable UNSET"),
        ('login = { url = "https://a.org/", fields = { p = "${UNSET}" } }', "`login.fields.p` needs"),
        ('proxy = "${UNSET}"', "`proxy` needs"),
        ('headers = { A = "${SECRET}\\nB: c" }', "line break"),
        ('headers = { "A: hunter2" = "" }', "bad name"),
        ('password = "hunter2"', "needs a `username`"),
        ('login = { url = "/login", fields = { p = "x" } }', "not like https"),
        ("render = true", "needs"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_the_crawl(tmp_path, monkeypatch, section, words):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "zhuwang.toml").write_text(f'[site."a.org"]\n{section}')
    with pytest.raises(BadInput, match=words) as caught:
        check_access(load_config())
    assert "hunter2" not in str(caught.value)
