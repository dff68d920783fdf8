"""Keeps hosts that the user did not name away from private addresses.

Invariant: a connector that resolves through `AddressGuard` learns only permitted addresses, and connects to just those.
It does not resolve IP literals, so they must pass `check_literal` first.
"""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult

from crawler_project.reasons import Reason
from spiders.download.failure import DownloadFailure

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


class AddressGuard(AbstractResolver):
    def __init__(self, resolver: AbstractResolver, allow_networks: list[str]) -> None:
        self._resolver = resolver
        self._networks = [ip_network(network, strict=False) for network in allow_networks]

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        if permitted := [result for result in found if self._permits(result["host"])]:
            return permitted
        raise _refusal(f"{host} is at {found[0]['host']}, which")

    async def check_name(self, host: str) -> None:
        """For a host that a proxy will connect to. It may pick any of the addresses, so all must be permitted."""
        for result in await self._resolver.resolve(host, 0, socket.AF_UNSPEC):
            if not self._permits(result["host"]):
                raise _refusal(f"{host} is at {result['host']}, which")

    def check_literal(self, host: str) -> bool:
        """Whether `host` is an IP address. Raises if it is one that is not permitted."""
        if ":" not in host and not host.replace(".", "").isdigit():
            return False
        if not self._permits(host):
            raise _refusal(host)
        return True

    async def close(self) -> None:
        await self._resolver.close()

    def _permits(self, text: str) -> bool:
        try:
            address = _unwrapped(ip_address(text))
        except ValueError:
            return False
        if any(address in network for network in self._networks):
            return True
        return address.is_global and not address.is_multicast and (address.version == 4 or address in _GLOBAL_UNICAST)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _refusal(subject: str) -> DownloadFailure:
    advice = "give the site as a seed, or add its network to `allow_networks`"
    return DownloadFailure(Reason.address, f"{subject} is not a public address; {advice}")
