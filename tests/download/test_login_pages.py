import pytest

from crawler_project.model import Kind
from crawler_project.reasons import Reason

BOX = "<form>Name <input name=u> Password <input type='password' name=p><button>Log in</button></form>"
MENU = "".join(f"<a href=/{number}>Department {number}</a> " for number in range(30))
NOTICE = "<p>The library closes at six on Fridays, and stays closed over the new year.</p>"
LOGIN_PAGES = {
    "bare": BOX,
    "under the site's name": f"<title>Acme</title><nav>{MENU}</nav><h1>Acme</h1>{BOX}<footer>{NOTICE}</footer>",
    "with menus and help": f"<title>Sign in - Acme</title><div>{MENU}</div>{BOX}{NOTICE * 4}",
    "chinese": "<title>统一身份认证</title><INPUT TYPE=PASSWORD><p>初始密码为身份证后六位。</p>" + MENU,
    "in a layout's side": f"<title>Log in</title><aside>{BOX}</aside>",
    "under a lower heading": f"<title>Acme</title><div>{MENU}</div><h2>Please log in to see this page</h2>{BOX}",
    "in one big form": f"<title>用户登录</title><form>{MENU}<input type=password></form>",
}
PAGES = {
    "box in the header": f"<title>Hours</title><header><h1>Log in</h1>{BOX}</header><p>Open at nine.</p>",
    "box in the sidebar": f"<title>Hours</title><div id=sidebar>{BOX}</div><p>Open at nine.</p>",
    "unmarked box": f"<title>Hours</title><div>{BOX}</div><h1>Hours</h1>{NOTICE}",
    "unmarked box, chinese": f"<title>通知</title>{BOX}<p>图书馆周五下午六点闭馆，元旦期间不开放。</p>",
    "box with a heading": f"<title>Hours</title><div><h3>Member login</h3>{BOX}</div>{NOTICE * 3}",
    "portal": f"<title>Portal</title>{BOX}{MENU}",
    "in one big form": f"<title>Hours</title><form><input type=password>{NOTICE * 3}</form>",
    "about logging in": f"<title>How to log in</title>{NOTICE * 30}{BOX}",
    "quoting a form": "<title>Log in</title><code>&lt;input type=password&gt;</code>",
    "hidden box": f"<title>Hours</title><div style='display: none'>{BOX}</div><p>Open at nine.</p>",
}


@pytest.mark.parametrize("name", LOGIN_PAGES)
def test_a_login_form_in_place_of_the_page_is_not_the_page(serve, fetcher, name):
    server, client = serve({"*": LOGIN_PAGES[name]}), fetcher()
    assert client.failure(f"{server.url}/report").reason is Reason.login
    assert client.get(f"{server.url}/robots.txt", kind=Kind.ROBOTS).status == 200


@pytest.mark.parametrize("name", PAGES)
def test_a_page_with_a_login_box_is_a_page(serve, fetcher, name):
    assert fetcher().get(f"{serve({'/': PAGES[name]}).url}/").body == PAGES[name].encode()
