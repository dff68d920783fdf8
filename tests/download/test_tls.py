import datetime
import select
import socket
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawler_project.reasons import Reason
from spiders.download import tls

NAMES = {"site.test": ["127.0.0.1"]}
pytestmark = pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning")


@pytest.fixture
def certified(tmp_path, monkeypatch):
    """A server's context, with a certificate that it signed itself."""

    def make(name="site.test", days=1, trusted=True, old=False):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        subject = x509.Name.from_rfc4514_string(f"CN={name}")
        period = now - datetime.timedelta(9), now + datetime.timedelta(days)
        builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *period)
        certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
        path.write_bytes(
            certificate.sign(key, hashes.SHA256()).public_bytes(pem)
            + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        monkeypatch.setenv("SSL_CERT_FILE", str(path if trusted else tmp_path / "none"))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if old:
            context.set_ciphers("ALL:@SECLEVEL=0")
            context.minimum_version = context.maximum_version = ssl.TLSVersion.TLSv1
        context.load_cert_chain(path)
        return context

    tls.context_for.cache_clear()
    yield make
    tls.context_for.cache_clear()


@pytest.mark.parametrize(
    ("fault", "words"),
    [({"trusted": False}, "self-signed"), ({"days": -1}, "expired"), ({"name": "other.test"}, "mismatch")],
)
def test_a_bad_certificate_is_named_and_only_unchecked_allows_it(serve, fetcher, certified, fault, words):
    url = f"https://site.test:{serve({'/': 'safe'}, certified(**fault)).port}/"
    for settings in ("", '[site."site.test"]\ntls = "weak"', '[site."other.test"]\ntls = "unchecked"'):
        failure = fetcher(settings, NAMES).failure(url)
        assert failure.reason is Reason.tls
        assert words in failure.detail
        assert 'tls = "unchecked"' in failure.detail
    assert fetcher('[site."site.test"]\ntls = "unchecked"', NAMES).get(url).body == b"safe"


def test_old_tls_is_named_and_a_setting_allows_it(serve, fetcher, certified):
    url = f"https://site.test:{serve({'/': 'old'}, certified(old=True)).port}/"
    failure = fetcher(names=NAMES).failure(url)
    assert (failure.reason, 'tls = "weak"' in failure.detail) == (Reason.tls, True)
    assert fetcher('[site."site.test"]\ntls = "weak"', NAMES).get(url).body == b"old"


def test_https_is_tunnelled_through_a_proxy_that_sees_no_credentials(serve, fetcher, certified):
    server = serve({"/": "safe"}, certified())

    def tunnel(request):
        with socket.create_connection(server.server_address) as far:
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: request.connection, request.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    proxy = serve({"*": tunnel})
    client = fetcher(f'proxy = "http://me:pw@{proxy.site}"\n[site."site.test"]\nheaders = {{ X-Key = "k" }}')
    assert client.get("https://site.test/").body == b"safe"
    assert (proxy.paths, proxy.log[0].headers["x-key"]) == (["site.test:443"], None)
    assert (server.log[0].headers["x-key"], server.log[0].headers["proxy-authorization"]) == ("k", None)


def test_credentials_are_not_sent_in_the_clear_to_a_tls_port(serve, fetcher):
    server = serve({"*": (400, {}, "The plain HTTP request was sent to HTTPS port")})
    client = fetcher(f'[site."{server.site}"]\nusername = "me"')
    assert [client.get(f"{server.url}/").status for _ in range(2)] == [400, 400]
    assert [request.headers["authorization"] for request in server.log] == [None, None]
