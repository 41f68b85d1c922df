"""Keep requests away from private addresses, wherever a name or a redirect points."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from crawler.failures import FetchError

Network = IPv4Network | IPv6Network

_CARRIES_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))


def look_up(name: str) -> list[str]:
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise FetchError(f"The name {name} could not be looked up", passing=True) from None
    return list(dict.fromkeys(str(address[4][0]) for address in found))


def permitted(name: str, found: Sequence[str], allowed: Sequence[Network]) -> list[str]:
    """Those of a name's addresses that are public or allowed. Connect to these and no others."""
    if kept := [address for address in found if _is_permitted(ip_address(address), allowed)]:
        return kept
    where = name if name == found[0] else f"{name} is at {found[0]}, which"
    raise FetchError(f"{where} is a private address; list its range in allow_networks to permit it")


def check_for_proxy(name: str, allowed: Sequence[Network]) -> list[str]:
    """As `permitted`. Behind a proxy, outside names often resolve only there, so those pass with no address."""
    try:
        found = look_up(name)
    except FetchError:
        return []
    return permitted(name, found, allowed)


def _is_permitted(address: IPv4Address | IPv6Address, allowed: Sequence[Network]) -> bool:
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv6Address) and any(address in network for network in _CARRIES_IPV4):
        return _is_permitted(IPv4Address(int(address) & 0xFFFFFFFF), allowed)
    return address.is_global and not address.is_multicast
