"""The typed records that pass between packages. Times are Unix seconds unless they are datetimes."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any, Literal

Kind = Literal["article", "live", "video", "summary"]
LabelOrigin = Literal["correction", "import", "section"]
SourceKind = Literal["feed", "sitemap", "page"]

NOT_SPORT = "not_sport"
OTHER_SPORT = "other_sport"
UNDATED = 0  # the time of an import without one, so that it is listed last and is never today's news


@dataclass(slots=True, kw_only=True)
class Sport:
    """A class that articles are filed under or, with `under`, a minor, merged or former one that counts as another."""

    id: str
    name: str
    under: str | None = None
    renamed_to: str | None = None
    aliases: list[str] = field(default_factory=list)
    iptc: int | None = None
    words: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Draft:
    """An article as it was found in a feed, a page or a file. `published` is naive when its zone is unknown."""

    url: str | None = None
    title: str = ""
    text: str = ""
    published: datetime | None = None
    publisher: str | None = None
    authors: list[str] = field(default_factory=list)
    language: str | None = None
    image: str | None = None
    tags: list[str] = field(default_factory=list)
    kind: Kind = "article"
    canonical: str | None = None


@dataclass(slots=True, kw_only=True)
class Article:
    """A stored article, without its text."""

    id: int
    url: str | None
    title: str
    excerpt: str
    published: float
    utc_offset: int
    estimated: bool
    first_seen: float
    publisher: str | None
    authors: list[str]
    language: str | None
    image: str | None
    tags: list[str]
    kind: Kind
    story: int
    imported_id: str | None
    sport: str | None
    label_from: LabelOrigin | None
    predicted: str | None
    confidence: float
    unsure: bool

    @property
    def shown_time(self) -> float:
        return self.first_seen if self.estimated and self.published == UNDATED else self.published

    @property
    def published_at(self) -> datetime:
        return datetime.fromtimestamp(int(self.shown_time), timezone(timedelta(seconds=self.utc_offset)))

    @property
    def sport_from(self) -> str | None:
        return self.label_from or ("model" if self.sport else None)

    def exported(self, text: str) -> dict[str, Any]:
        """The keys of `export` and the API, which `import` reads back."""
        return {
            "id": self.id,
            "url": self.url,
            "title": self.title,
            "text": text,
            "published": self.published_at.isoformat(),
            "published_estimated": self.estimated,
            "publisher": self.publisher,
            "authors": self.authors,
            "language": self.language,
            "image": self.image,
            "tags": self.tags,
            "kind": self.kind,
            "sport": self.sport,
            "sport_from": self.sport_from,
            "predicted": self.predicted,
            "confidence": self.confidence,
            "unsure": self.unsure,
            "story": self.story,
            "imported_id": self.imported_id,
        }


@dataclass(slots=True, kw_only=True)
class Source:
    id: int
    url: str
    title: str = ""
    kind: SourceKind | None = None
    sport: str | None = None
    publisher: str | None = None
    means: dict[str, str] = field(default_factory=dict)  # what "football" and "hockey" mean on this site
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    paused: bool = False
    # What earlier polls have learned.
    endpoints: dict[str, str] = field(default_factory=dict)  # a page's feeds and sitemaps: the path to keep from each
    validators: dict[str, dict[str, str]] = field(default_factory=dict)  # conditional headers by address
    led_to: str | None = None  # where its redirects had got to when a poll was put off
    polls: int = 0
    polled: float | None = None
    due: float = 0
    outcome: str = ""
    failures: int = 0
    empty_polls: int = 0
    bodiless: int = 0
    newest: float | None = None
    last_new: float | None = None
    cadence: float | None = None  # usual seconds between items
    gap_at: float | None = None


@dataclass(slots=True, kw_only=True)
class Entry:
    """One item of a feed, sitemap or section page."""

    url: str
    title: str = ""
    summary: str = ""
    published: datetime | None = None
    guid: str | None = None
    categories: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    image: str | None = None
    found_on: str = ""
    vouched: bool = True  # false when it was borrowed from a sitemap, so the source's sport says nothing of it


@dataclass(slots=True, kw_only=True)
class Poll:
    """What came of reading one source."""

    source: int
    kind: SourceKind | None = None
    title: str = ""
    entries: list[Entry] = field(default_factory=list)
    unchanged: bool = False
    error: str | None = None
    postponed_to: float | None = None  # the source was not asked, and may be from this time
    led_to: str | None = None  # where its redirects had got to by then
    moved_to: str | None = None
    endpoints: dict[str, str] = field(default_factory=dict)
    validators: dict[str, dict[str, str]] = field(default_factory=dict)
    gap: bool = False


@dataclass(slots=True, kw_only=True)
class Link:
    """An address that a source listed, and what became of it."""

    id: int
    url: str
    source: int
    found_on: str = ""
    first_seen: float = 0
    published: float | None = None
    state: Literal["waiting", "stored", "refused", "failed", "skipped"] = "waiting"
    reason: str = ""
    attempts: int = 0
    due: float = 0
    article: int | None = None


@dataclass(slots=True, kw_only=True)
class Fetch:
    """What came of fetching one link: a draft, or the reason why there is none."""

    link: int
    draft: Draft | None = None
    reason: str = ""
    passing: bool = False  # worth another try later
    postponed_to: float | None = None  # the page was not asked for, and may be from this time
    led_to: str | None = None  # where its redirects had got to by then


@dataclass(slots=True, kw_only=True)
class HostPause:
    """A host is not to be asked for anything before `until`."""

    host: str
    since: float
    until: float


@dataclass(slots=True, kw_only=True)
class Robots:
    """A site's robots.txt, kept so that every crawl need not ask for it."""

    origin: str
    fetched: float
    long_delay: float  # its Crawl-delay if that is more than a crawl waits, else 0
    text: str


@dataclass(slots=True, kw_only=True)
class Plan:
    """All that a spider needs to know."""

    sources: list[Source] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    pauses: list[HostPause] = field(default_factory=list)
    robots: list[Robots] = field(default_factory=list)
    seconds: float | None = None  # start no request after this long; what is left stays due


Outcome = Poll | Fetch | HostPause | Robots
