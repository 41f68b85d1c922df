"""What a page says of itself in JSON-LD, OpenGraph and plain meta tags."""

import html
import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Document

from crawler import addresses, dates, markup
from crawler.feeds import MAX_TITLE
from store.records import Draft, Kind

MAX_TAGS = 30

_ARTICLE_TYPE = re.compile(r"Article|Posting|Report|Review")
_PUBLISHED_TAGS = (
    "article:published_time", "datepublished", "og:article:published_time", "og:published_time", "parsely-pub-date",
    "sailthru.date", "pubdate", "publishdate", "publish-date", "dc.date.issued", "dcterms.issued", "dc.date", "date",
)  # fmt: skip
_SITE_NAME_SUFFIX = re.compile(r"\s+[|–—·-]\s+(?!\d)[^|–—·]{2,40}$")


class Metadata:
    def __init__(self, page: Document, url: str) -> None:
        self._page, self._url = page, url
        self._things = list(_things(page.json_ld()))
        self._tags: dict[str, list[str]] = {}
        for tag in page.select("meta[content]"):
            name = tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or ""
            self._tags.setdefault(name.lower(), []).append(markup.attribute(tag, "content"))
        self._articles = [thing for thing in self._things if _ARTICLE_TYPE.search(str(thing.get("@type")))]
        self._article = self._articles[0] if self._articles else {}
        self._types = " ".join(str(thing.get("@type")) for thing in self._things)

    @property
    def declares_article(self) -> bool:
        """Listings borrow `og:type` freely, but seldom one article's record or its time of publication."""
        headlines = {str(article.get("headline")) for article in self._articles}
        return 0 < len(headlines) <= 2 or (not headlines and bool(self._tag("article:published_time")))

    @property
    def hints_at_article(self) -> bool:
        return self._tag("og:type").lower() == "article"

    @property
    def declares_listing(self) -> bool:
        return not self._articles and bool(re.search("CollectionPage|SearchResultsPage|ProfilePage", self._types))

    @property
    def description(self) -> str:
        return self._tag("og:description") or self._tag("description")

    def draft(self) -> Draft:
        """All of the article but its text."""
        language = self._first("html[lang]", "lang") or self._tag("og:locale")
        tags = [*self._tags.get("article:tag", ()), *self._names("keywords"), self._tag("news_keywords")]
        tags = [markup.line(part) for tag in tags for part in tag.split(",")]
        return Draft(
            url=self._url,
            title=self._headline()[:MAX_TITLE],
            published=dates.most_exact(*map(dates.parse, self._times())),
            authors=self._authors(),
            language=language[:2].lower() if re.match(r"[A-Za-z]{2}([-_]|$)", language) else None,
            image=addresses.web_address(
                self._tag("og:image") or next(iter(self._names("image", "url")), ""), self._url
            ),
            tags=list(dict.fromkeys(filter(None, tags)))[:MAX_TAGS],
            kind=self._kind(),
            canonical=addresses.web_address(self._first("link[rel=canonical]", "href"), self._url),
        )

    def _headline(self) -> str:
        """The heading that the metadata bears out, as titles in metadata often carry the site's name."""
        title = self._page.select_one("title")
        stated = [*self._names("headline"), self._tag("og:title"), markup.line(title and title.text)]
        headings = [markup.line(heading.text) for heading in self._page.select("h1")[:10]]
        lesser = [markup.line(heading.text) for heading in self._page.select("h2")[:10]]
        borne_out = [h for h in headings + lesser if any(_is_headline_in(h, claim) for claim in stated)]
        is_own = (
            len(headings) == 1
            and not self._page.select_one("body > header h1")
            and not stated[-1].endswith(headings[0])
        )
        sole_heading = headings if is_own and len(headings[0].split()) > 3 else []
        candidates = [*borne_out, *sole_heading, *stated[:-1], _SITE_NAME_SUFFIX.sub("", stated[-1]), *headings]
        return next(filter(None, candidates), "")

    def _times(self) -> Iterator[object]:
        yield self._article.get("datePublished")
        yield from (self._tag(name) for name in _PUBLISHED_TAGS)
        yield from (thing.get("datePublished") or thing.get("uploadDate") for thing in self._things[:10])
        yield self._first("time[itemprop=datePublished], time[pubdate]", "datetime")
        if not (self._article.get("datePublished") or self._tag("article:published_time")):
            # A time in a sentence or in a teaser is not the page's own.
            times = self._page.select("time[datetime]:not(:is(a, aside, nav, li:has(a)) time)")
            times = [time for time in times if not (sentence := time.closest("p")) or len(sentence.text) < 100]
            own = [time for time in times if time.closest("article, main")] or (times if len(times) == 1 else [])
            yield from (time.attr("datetime") for time in own[:1])

    def _authors(self) -> list[str]:
        names = self._names("author") or [self._tag("author") or self._tag("article:author")]
        names = [re.sub(r"^by\s+", "", name, flags=re.IGNORECASE) for name in names if name and "://" not in name]
        return list(dict.fromkeys(names))[:10]

    def _kind(self) -> Kind:
        folders = {segment.lower() for segment in addresses.segments(self._url)[:-1]}
        if "LiveBlogPosting" in self._types or folders & {"live", "live-blog", "liveblog"}:
            return "live"
        has_video = "VideoObject" in self._types or self._tag("og:type").startswith("video")
        if folders & {"video", "videos"} or (has_video and not self.declares_article and not self.hints_at_article):
            return "video"
        return "article"

    def _names(self, field: str, key: str = "name") -> list[str]:
        """A JSON-LD field may be a text, an object, a reference to an object, or a list of any of these."""
        values = self._article.get(field)
        by_id = {str(thing.get("@id")): thing for thing in self._things if "@id" in thing}
        found = [
            (value.get(key) or by_id.get(str(value.get("@id")), {}).get(key)) if isinstance(value, dict) else value
            for value in (values if isinstance(values, list) else [values])
        ]
        return [html.unescape(text) for text in map(markup.line, found) if text]

    def _tag(self, name: str) -> str:
        return markup.line(self._tags.get(name, [""])[0])

    def _first(self, selector: str, attribute: str) -> str:
        element = self._page.select_one(selector)
        return markup.attribute(element, attribute) if element else ""


def _is_headline_in(heading: str, title: str) -> bool:
    """It is most of the title, and not the site's name at its end."""
    is_site_name = title.removesuffix(heading).rstrip().endswith(tuple("|–—·-"))
    return heading in title and 2 * len(heading) > len(title) and not is_site_name


def _things(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for member in value:
            yield from _things(member)
    elif isinstance(value, dict):
        yield value
        yield from _things([value.get("@graph"), value.get("mainEntity")])
