"""Which proxy, if any, a request goes through."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL

from crawler_project.errors import BadInput
from crawler_project.secrets import reveal

DIRECT = "none"


def proxy_for(origin: URL, setting: str) -> URL | None:
    """The `proxy` setting comes first, then the usual variables."""
    if setting:
        return parse_proxy(reveal(setting, "`proxy`"), "`proxy`")
    variables = getproxies_environment()
    scheme = origin.scheme if origin.scheme in variables else "all"
    if scheme not in variables or _is_exempt(origin, variables):
        return None
    return parse_proxy(variables[scheme], f"the variable {scheme}_proxy")


def parse_proxy(text: str, source: str) -> URL | None:
    if text in ("", DIRECT):
        return None
    with suppress(ValueError):
        proxy = URL(text if "://" in text else f"http://{text}")
        if proxy.scheme in ("http", "https") and proxy.host and proxy.path == "/":
            return proxy
    # The value is left out, since it may hold a password.
    raise BadInput(f"{source} is not like http://proxy.example.org:3128 (SOCKS is not supported)")


def _is_exempt(origin: URL, variables: dict[str, str]) -> bool:
    host = origin.raw_host or ""
    entries = [entry.strip() for entry in variables.get("no", "").split(",")]
    if "*" in entries:
        return True
    try:
        address = ip_address(host)
    except ValueError:
        if host == "localhost":
            return True
    else:
        # A proxy's loopback is not this machine's.
        if address.is_loopback:
            return True
        for entry in entries:
            with suppress(ValueError):
                if address in ip_network(entry, strict=False):
                    return True
    names = ",".join(entry.removeprefix("*") for entry in entries)
    return bool(proxy_bypass_environment(f"{origin.host_subcomponent}:{origin.port}", {"no": names}))
