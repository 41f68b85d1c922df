"""Web addresses: resolving them, and telling when two are one."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urljoin, urlsplit

MAX_LENGTH = 2000
MAX_SPACES = 3
WEB_SCHEMES = ("http", "https")

_TRACKING = re.compile(
    r"(utm|at|ns|mc|pk|mtm|wt|itm|ga|_hs)_?(source|medium|campaign|content|term|id|cid|eid|mc|mchannel|fee|linkname)"
    r"|(utm|at|ns)_.*|(fb|g|d|ms|y|tw)clid|cmpid|ito|ocid|icid|ncid|smid|smtyp|emc|xtor|igshid|ref_src|_ga",
    re.IGNORECASE,
)
_TRACKING_BY_VALUE = re.compile(r"(ref|src|source|from|via|partner|origin|mod)=(rss|feed|atom).*|cmp=\D.*", re.I)


def resolve(base: str, reference: str | None) -> str | None:
    """The absolute address without its fragment and tracking parameters, or None if there is no such thing."""
    reference = (reference or "").strip()
    if not reference or len(reference) > MAX_LENGTH:
        return None
    if reference.count(" ") > MAX_SPACES:
        return None  # prose where a link belongs
    try:
        parts = urlsplit(urljoin(base, reference))
        _ = parts.port
    except ValueError:
        return None
    if not parts.scheme or (parts.scheme in WEB_SCHEMES and not parts.hostname):
        return None
    query = "&".join(pair for pair in parts.query.split("&") if not _is_tracking(pair))
    return parts._replace(query=query, fragment="").geturl()


def web_address(text: str | None, base: str = "") -> str | None:
    """As `resolve`, for http and https only."""
    url = resolve(base, text)
    return url if url and is_web(url) else None


def is_web(url: str) -> bool:
    return urlsplit(url).scheme in WEB_SCHEMES


def host(url: str) -> str:
    """The host, with its port unless that is a usual one. Each has one budget of requests."""
    return urlsplit(url).netloc.lower().rpartition("@")[2].removesuffix(":80").removesuffix(":443")


def site(url: str) -> str:
    return host(url).removeprefix("www.")


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def segments(url: str) -> list[str]:
    return [unquote(segment) for segment in urlsplit(url).path.split("/") if segment]


def is_home_page(url: str) -> bool:
    return not segments(url) and not urlsplit(url).query


def key(url: str) -> str:
    """What the spellings of one resolved address have in common."""
    parts = urlsplit(url)
    if parts.scheme not in WEB_SCHEMES:
        return re.sub(":/*", ":", url, count=1)
    query = urlencode(sorted(parse_qsl(parts.query, keep_blank_values=True, encoding="latin-1")), encoding="utf-8")
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    return f"{site(url)}{path}?{query}".removesuffix("?")


def matches(url: str, pattern: str) -> bool:
    """Whether the address contains the pattern, in any case; `*` stands for anything."""
    rest = url.lower()
    for piece in filter(None, pattern.lower().split("*")):
        _, found, rest = rest.partition(piece)
        if not found:
            return False
    return True


def _is_tracking(pair: str) -> bool:
    return bool(_TRACKING.fullmatch(pair.partition("=")[0]) or _TRACKING_BY_VALUE.fullmatch(pair))
