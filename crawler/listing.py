"""What any source's document comes down to."""

from dataclasses import dataclass, field

from store.records import Entry, SourceKind

MAX_BYTES = 60 * 2**20  # the sitemap protocol allows 50 MB unpacked


@dataclass(slots=True)
class Listing:
    kind: SourceKind
    title: str = ""
    entries: list[Entry] = field(default_factory=list)
    children: list[Entry] = field(default_factory=list)  # an index's sitemaps, or a page's sections
    feeds: list[str] = field(default_factory=list)
