"""Private addresses and proxies. Only loopback is ever connected to: other addresses are put to the guard alone."""

import asyncio
from base64 import b64encode

import pytest
from yarl import URL

from crawler_project.errors import BadInput
from crawler_project.reasons import Reason
from spiders.download.addresses import AddressGuard
from spiders.download.failure import DownloadFailure
from spiders.download.proxies import proxy_for

INSIDE = {"inside.test": ["127.0.0.1"]}


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.7.7 100.64.0.1 198.18.0.1 224.0.0.1 240.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1 2130706433 0177.0.0.1""".split(),  # noqa: SIM905
)
def test_addresses_that_are_not_public_are_refused(address):
    with pytest.raises(DownloadFailure, match="allow_networks"):
        AddressGuard(None, []).check_literal(address)


@pytest.mark.parametrize(
    "address", ["93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14", "10.1.2.3", "::ffff:10.1.2.3"]
)
def test_public_addresses_and_allowed_networks_pass(address):
    assert AddressGuard(None, ["10.1.0.0/16", "fd00::/8"]).check_literal(address)


def test_of_a_hosts_addresses_only_the_permitted_are_tried():
    class Resolver:
        async def resolve(self, *arguments):
            return [{"host": "127.0.0.1"}, {"host": "127.0.0.2"}]

    guard = AddressGuard(Resolver(), ["127.0.0.2"])
    assert asyncio.run(guard.resolve("both.test")) == [{"host": "127.0.0.2"}]
    with pytest.raises(DownloadFailure):
        asyncio.run(guard.check_name("both.test"))


@pytest.mark.parametrize("host", ["127.0.0.1", "inside.test"])
def test_a_host_that_was_not_named_cannot_be_private_even_with_a_connection_open(serve, fetcher, host):
    server, client = serve({"/": "inside"}), fetcher(names=INSIDE)
    url = f"http://{host}:{server.port}/"
    assert client.get(url).body == b"inside"
    failure = client.failure(url, named=False)
    assert failure.reason is Reason.address
    assert "127.0.0.1" in failure.detail
    assert (server.connections, len(server.log)) == (1, 1)
    assert fetcher('allow_networks = ["127.0.0.0/8"]', INSIDE).get(url, named=False).body == b"inside"


@pytest.mark.parametrize("way", ["variable", "setting", "request"])
def test_requests_go_through_a_proxy(serve, fetcher, monkeypatch, way):
    proxy = serve({"*": "through"})
    address = f"http://me:p%40ss@{proxy.site}"
    monkeypatch.setenv("HTTP_PROXY" if way == "variable" else "MY_WAY", address)
    client = fetcher('proxy = "${MY_WAY}"' if way == "setting" else "")
    assert client.get("http://far.test/a%2Fb?c", proxy=address if way == "request" else None).body == b"through"
    assert proxy.paths == ["http://far.test/a%2Fb?c"]
    assert proxy.log[0].headers["proxy-authorization"] == f"Basic {b64encode(b'me:p@ss').decode()}"


@pytest.mark.parametrize(
    ("url", "is_direct"),
    [
        *(
            (f"http://{host}", True)
            for host in ["a.org", "www.a.org", "x.b.org", "c.org:81", "10.2.3.4", "127.0.0.5:8"]
        ),
        *((f"http://{host}", False) for host in ["nota.org", "c.org", "11.2.3.4"]),
    ],
)
def test_no_proxy_takes_names_ports_and_networks(monkeypatch, url, is_direct):
    monkeypatch.setenv("all_proxy", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", "a.org, *.b.org,c.org:81,10.0.0.0/8")
    assert proxy_for(URL(url), "") == (None if is_direct else URL("http://proxy.test:3128"))
    assert proxy_for(URL(url), "none") is None


def test_a_proxy_is_no_way_round_the_guard(serve, fetcher):
    proxy = serve({"*": "through"})
    client = fetcher(f'proxy = "{proxy.url}"', INSIDE | {"public.test": ["93.184.215.14"]})
    assert client.failure("http://inside.test/", named=False).reason is Reason.address
    assert client.failure("http://127.0.0.1/", named=False).reason is Reason.address
    assert "trust_proxy" in client.failure("http://known-to-the-proxy.test/", named=False).detail
    assert not proxy.log
    assert client.get("http://public.test/", named=False).body == b"through"
    trusting = fetcher(f'proxy = "{proxy.url}"\ntrust_proxy = true')
    assert trusting.get("http://known-to-the-proxy.test/", named=False).body == b"through"
    assert trusting.failure("http://127.0.0.1/", named=False).reason is Reason.address


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_refuses_is_named_without_its_password(serve, fetcher, scheme):
    proxy = serve({"*": (407, {}, "")})
    failure = fetcher(f'proxy = "http://me:hunter2@{proxy.site}"').failure(f"{scheme}://far.test/")
    assert (failure.reason, "proxy" in failure.detail, "hunter2" in repr(failure)) == (Reason.setup, True, False)
    failure = fetcher('proxy = "http://me:hunter2@gone.test:1"').failure(f"{scheme}://far.test/")
    assert failure.detail == "cannot reach the proxy gone.test:1"


def test_a_socks_proxy_is_refused_clearly():
    with pytest.raises(BadInput, match="SOCKS") as caught:
        proxy_for(URL("http://a.org"), "socks5://me:hunter2@proxy.test")
    assert "hunter2" not in str(caught.value)
