"""In a real Chromium. Starting one costs a second, so each test asks several things of it."""

import itertools
import socket

import pytest

from crawler_project.reasons import Reason

WORDS = "Words that only a script could have put here."
DRAW = f"<script>document.write('<p>' + '{WORDS}'.toUpperCase())</script>"
pytestmark = pytest.mark.usefixtures("browser")


def test_a_script_site_is_drawn_politely(serve, fetcher):
    script = """(async () => {
      document.cookie = "script=1";
      const data = await fetch("/moved", {method: "POST", body: document.cookie});
      app.innerHTML = `<p>图书馆 ${await data.text()}</p>`;
    })()"""
    shell = "<div id=app></div><script src=/app.js></script><img src=/a.png><link rel=stylesheet href=/a.css>"
    server = serve(
        {
            "*": (200, {"Content-Type": "text/html; charset=gbk", "ETag": "1", "Set-Cookie": "server=1"}, shell),
            "/robots.txt": "User-agent: *\nCrawl-delay: 0.15",
            "/app.js": script.encode("gbk"),
            "/moved": (307, {"Location": "/data"}, ""),
            "/data": lambda request: f"{WORDS} {request.body.decode()} | {request.headers['cookie']}",
            "/file": (200, {}, b"%PDF-1.4"),
        }
    )
    client = fetcher(f'delay = 0.1\n[site."{server.site}"]\nrender = true\nrender_wait = 0.1')
    answer = client.get(f"{server.url}/", {"If-None-Match": "1"})
    assert f"图书馆 {WORDS} server=1; script=1 | server=1; script=1" in answer.body.decode("gbk")
    assert "etag" not in answer.headers
    assert "if-none-match" not in server.log[0].headers
    client.get(f"{server.url}/2")
    assert server.paths == ["/", "/robots.txt", "/app.js", "/moved", "/data", "/2", "/moved", "/data"]
    gaps = [after.at - before.at for before, after in itertools.pairwise(server.log)]
    assert min(gaps) >= 0.1
    assert min(gaps[1:4]) >= 0.15
    assert client.get(f"{server.url}/file").body == b"%PDF-1.4"

    server.routes["/data"] = (503, {}, "")
    failure = client.failure(f"{server.url}/3")
    assert (failure.reason, failure.detail) == (Reason.server, f"the page loads {server.url}/moved: it answered 503")


def test_a_page_cannot_get_round_the_rules(serve, fetcher):
    inside = serve({"*": "inside"})
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        to = inside.url
        attempts = [
            f"fetch('{to}/fetch')",
            f"fetch('http://localhost:{inside.port}/by-name')",
            "fetch('/away')",
            "fetch('/secret/data')",
            "fetch('/to-secret')",
            "fetch('/excluded')",
            "fetch('/put', {method: 'PUT'})",
            f"import('{to}/module.js')",
            f"navigator.sendBeacon('{to}/beacon')",
            f"fetch('{to}/keepalive', {{keepalive: true}})",
            f"fetchLater('{to}/later')",
            f"new EventSource('{to}/events')",
            f"new WebSocket('ws://{inside.site}/socket')",
            "new WebSocket(`ws://${location.host}/secret/socket`)",
            f"open('{to}/popup')",
            "navigator.serviceWorker.register('/secret/worker.js')",
            *(
                f"new {kind}(URL.createObjectURL(new Blob([`fetch('{to}/worker')`])))"
                for kind in ("Worker", "SharedWorker")
            ),
            f"new WebTransport('https://127.0.0.1:{udp.getsockname()[1]}/')",
            f"""{{ const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}},
                   {{urls: 'turn:{inside.site}?transport=tcp', username: 'u', credential: 'c'}}]}});
                 peer.createDataChannel('x'); peer.setLocalDescription() }}""",
        ]
        page = f"""{DRAW}<iframe src={to}/frame></iframe><iframe src=/secret/frame></iframe><img src={to}/image>
            <script src={to}/script.js></script><link rel=preconnect href={to}><link rel=prefetch href={to}/prefetch>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["{to}/soon", "/secret/soon"]}}]}}</script>
            {"".join(f"<script>{attempt}</script>" for attempt in attempts)}"""
        server = serve(
            {
                "/": page,
                "/robots.txt": "User-agent: *\nDisallow: /secret",
                "/away": (302, {"Location": f"{to}/redirected"}, ""),
                "/to-secret": (302, {"Location": "/secret/redirected"}, ""),
                "/leave": f"<script>location.href = '{to}/navigated'</script>",
            }
        )
        settings = f'exclude = ["excluded"]\n[site."{server.site}"]\nrender = true'
        client = fetcher(settings, {"localhost": ["127.0.0.1"]})
        assert WORDS.upper().encode() in client.get(f"{server.url}/").body
        assert client.get(f"{server.url}/leave").redirect_from(server.url) == f"{to}/navigated"
        assert sorted(server.paths) == ["/", "/away", "/leave", "/robots.txt", "/to-secret"]
        assert inside.connections == 0
        with pytest.raises(BlockingIOError):
            udp.recv(1)


def test_credentials_serve_only_their_own_sites_pages_and_a_stuck_page_costs_only_itself(serve, fetcher):
    def showing(url):
        return f"<body><script>fetch('{url}/data').then(r => r.text()).then(t => document.body.append(t))</script>"

    def data(request):
        return f"{WORDS} key={request.headers['x-key']} cookie={request.headers['cookie']}"

    private, public = serve({"/data": data}), serve({"/data": data})
    private.routes |= {"/": (200, {"Set-Cookie": "in=1"}, showing(private.url)), "/other": showing(public.url)}
    public.routes |= {"/": showing(private.url), "/stuck": "<script>for (;;);</script>"}
    public.routes["/form"] = (
        "<script>document.write('<title>Log in</title>Please say who you are <input type=pass' + 'word>')</script>"
    )
    client = fetcher(
        f"""allow_networks = ["127.0.0.1"]
        [site."{private.site}"]\nrender = true\nrender_wait = 0\nplain_http = true\nheaders = {{ X-Key = "k" }}
        [site."{public.site}"]\nrender = true\nrender_wait = 0
        [site."localhost"]\nrender = true\ntimeout = 1""",
        {"localhost": ["127.0.0.1"]},
    )
    assert b"key=k cookie=in=1" in client.get(f"{private.url}/").body
    assert b"key=None cookie=None" in client.get(f"{private.url}/other").body
    assert client.failure(f"http://localhost:{public.port}/stuck").reason is Reason.timeout
    assert b"key=None cookie=None" in client.get(f"{public.url}/").body
    assert client.failure(f"{public.url}/form").reason is Reason.login
