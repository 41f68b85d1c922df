"""POST to an address that a user gave, under the same guard as a crawl."""

from http import HTTPStatus
from urllib.parse import unquote

import urllib3
from urllib3.exceptions import HTTPError

from crawler import failures, guard
from crawler.failures import FetchError
from crawler.settings import CrawlSettings

TIMEOUT_SECONDS = 10


def post(url: str, body: bytes, headers: dict[str, str], settings: CrawlSettings) -> None:
    """Redirects are not followed, and the reply's body is not read."""
    headers = headers | {"User-Agent": settings.user_agent}
    try:
        target = urllib3.util.parse_url(url)
        with _connections(target, settings) as pool:
            reply = pool.urlopen(
                "POST",
                url if settings.proxy else target.request_uri,
                body=body,
                headers=headers
                | {"Host": target.netloc or ""}
                | urllib3.make_headers(basic_auth=target.auth and unquote(target.auth)),
                timeout=TIMEOUT_SECONDS,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            reply.close()
    except HTTPError as error:
        insecure = isinstance(error, urllib3.exceptions.SSLError)
        raise FetchError("Its certificate could not be verified" if insecure else "It could not be reached") from None
    if not HTTPStatus.OK <= reply.status < HTTPStatus.MULTIPLE_CHOICES:
        raise failures.of_status(reply.status)


def _connections(
    target: urllib3.util.Url, settings: CrawlSettings
) -> urllib3.HTTPConnectionPool | urllib3.ProxyManager:
    name = (target.host or "").strip("[]")
    if settings.proxy:
        guard.check_for_proxy(name, settings.allow_networks)
        login = urllib3.util.parse_url(settings.proxy).auth
        return urllib3.ProxyManager(
            settings.proxy, proxy_headers=urllib3.make_headers(proxy_basic_auth=login and unquote(login))
        )
    address = min(guard.permitted(name, guard.look_up(name), settings.allow_networks), key=lambda found: ":" in found)
    if target.scheme == "https":
        return urllib3.HTTPSConnectionPool(address, target.port or 443, server_hostname=name, assert_hostname=name)
    return urllib3.HTTPConnectionPool(address, target.port or 80)
