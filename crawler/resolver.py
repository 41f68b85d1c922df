"""Twisted's name resolution, limited to the addresses that the guard has passed."""

import asyncio
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

from crawler import guard


@implementer(IHostnameResolver)
class VettedResolver:
    """A name is looked up once and checked, so it cannot point somewhere else when the connection is made."""

    def __init__(self, allowed: Sequence[guard.Network]) -> None:
        self._allowed = allowed
        self._found: dict[str, list[str]] = {}
        self._vetted: dict[str, list[str]] = {}
        self._passed: dict[str, list[str]] = {}  # for names that go through a proxy, so nothing connects to these

    async def vet(self, url: str, proxy: str | None) -> None:
        name = urlsplit(url).hostname or ""
        if not proxy:
            self._vetted[name] = guard.permitted(name, await self._look_up(name), self._allowed)
            return
        proxy_name = urlsplit(proxy).hostname or ""
        self._vetted[proxy_name] = await self._look_up(proxy_name)
        if not self._passed.get(name):
            self._passed[name] = await asyncio.to_thread(guard.check_for_proxy, name, self._allowed)

    async def _look_up(self, name: str) -> list[str]:
        if name not in self._found:
            self._found[name] = await asyncio.to_thread(guard.look_up, name)
        return self._found[name]

    def resolveHostName(  # noqa: N802 - Twisted's interface
        self,
        resolutionReceiver: Any,  # noqa: N803
        hostName: str,  # noqa: N803
        portNumber: int = 0,  # noqa: N803
        addressTypes: Sequence[type] | None = None,  # noqa: N803
        transportSemantics: str = "TCP",  # noqa: N803, ARG002
    ) -> Any:
        resolutionReceiver.resolutionBegan(self)
        for address in self._vetted.get(hostName.lower(), ()):
            family = IPv6Address if ":" in address else IPv4Address
            if addressTypes is None or family in addressTypes:
                resolutionReceiver.addressResolved(family("TCP", address, portNumber))
        resolutionReceiver.resolutionComplete()
        return self
