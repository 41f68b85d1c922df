"""A row of any file, and the finding of its columns."""

import difflib
import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar, get_args

from sportsdesk.errors import UserError
from store.records import LabelOrigin

Item = TypeVar("Item")

MAX_ROW_CHARACTERS = 5_000_000
BATCH_ROWS, BATCH_CHARACTERS = 2000, 2_000_000

# For each field, the names that columns usually have, the likeliest first.
USUAL_NAMES = {
    "title": ("title", "headline", "heading", "webtitle", "articletitle", "subject"),
    "text": (
        "text", "body", "content", "articletext", "articlebody", "bodytext", "fulltext", "maintext", "article",
        "contents", "news", "document", "summary", "description", "abstract", "shortdescription",
    ),
    "label": ("label", "sport", "category", "class", "target", "topic", "section", "sectionname"),
    "url": ("url", "link", "weburl", "articleurl", "address"),
    "published": (
        "published", "publishedat", "datepublished", "publisheddate", "publishdate", "publicationdate", "pubdate",
        "webpublicationdate", "datepublish", "date", "datetime", "timestamp",
    ),
    "publisher": ("publisher", "publication", "outlet", "source", "site"),
    "authors": ("authors", "author", "byline"),
    "tags": ("tags", "keywords"),
    "language": ("language", "lang"),
    "image": ("image", "imageurl"),
    "id": ("id", "articleid", "docid"),
    "kind": ("kind",),
    "sport_from": ("sportfrom",),
    "predicted": ("predicted",),
    "published_estimated": ("publishedestimated",),
    "imported_id": ("importedid",),
}  # fmt: skip
# How a text begins in the export of a blog.
_HTML_PARAGRAPHS = re.compile(r"\s*(<!--[^>]*>\s*|<div[^>]*>\s*)*<(p|h[1-4])[\s>]", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Row:
    where: str  # such as "news.csv, line 7"
    fields: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None

    def text_of(self, name: str) -> str:
        value = self.fields.get(name)
        if value is None:
            return ""
        if isinstance(value, list):
            value = "\n\n".join(map(str, value))
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        # A NUL ends a string in SQLite, and half a surrogate pair cannot be stored at all.
        return text.encode("utf-8", "replace").decode().replace("\0", "").replace("\r\n", "\n").strip()

    def label_origin(self) -> LabelOrigin | None:
        """An export says where each sport came from. A model's answer is no label, unless someone has changed it."""
        stated = self.text_of("sport_from").lower()
        if stated == "model":
            predicted = self.text_of("predicted").lower()
            return "import" if predicted not in ("", self.text_of("label").lower()) else None
        return next((origin for origin in get_args(LabelOrigin) if origin == stated), "import")


@dataclass(frozen=True, slots=True)
class Columns:
    """The user's own column names, as (field, column), where the usual ones do not do."""

    chosen: tuple[tuple[str, str], ...] = ()

    def among(self, names: Iterable[Any]) -> dict[str, list[Any]]:
        """For each field, those of these names that may hold it."""
        return _match(self.chosen, tuple(names))

    def row(self, where: str, record: Any) -> Row:
        if not isinstance(record, Mapping):
            return Row(where, fault="it is not an object with a title or a text")
        found = self.among(record)
        if not found.keys() & {"title", "text"}:
            return Row(where, fault=f"it has no title or text among {_listed(record)}; name one with --text-column")
        fields = {}
        for name, columns in found.items():
            # An empty label is no label; it must not be filled from a section or a topic.
            values = [record[column] for column in (columns[:1] if name == "label" else columns)]
            fields[name] = next((value for value in values if value not in (None, "")), None)
        if any(isinstance(fields.get(name), Mapping) for name in ("title", "text", "label")):
            return Row(where, fault="its title, text or label is an object and not a text")
        if (
            "sport_from" not in fields
            and isinstance(text := fields.get("text"), str)
            and _HTML_PARAGRAPHS.match(text, 0, 300)
        ):
            from crawler import markup

            fields |= {"title": html.unescape(str(fields.get("title") or "")), "text": markup.text_of(text)}
        return Row(where, fields)

    def require_chosen(self, names: Iterable[Any], file: str) -> None:
        names = [str(name) for name in names]
        for name, column in self.chosen:
            if name not in self.among(names):
                near = difflib.get_close_matches(column, names, n=1)
                hint = f"did you mean {near[0]!r}?" if near else f"it has {_listed(names)}."
                raise UserError(f"{file} has no column {column!r}; {hint}")


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Bounded in count and in characters, so that memory stays level."""
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += size(item)
        if len(batch) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=256)
def _match(chosen: tuple[tuple[str, str], ...], names: tuple[Any, ...]) -> dict[str, list[Any]]:
    by_plain = {_plain(name): name for name in reversed(names) if name is not None}
    taken = {_plain(column) for _, column in chosen}
    wanted = {name: [each for each in usual if each not in taken] for name, usual in USUAL_NAMES.items()}
    wanted |= {name: [_plain(column)] for name, column in chosen}
    found = {name: [by_plain[each] for each in usual if each in by_plain] for name, usual in wanted.items()}
    return {name: columns for name, columns in found.items() if columns}


def _plain(name: object) -> str:
    return _NOT_LETTERS.sub("", str(name).casefold())


def _listed(names: Iterable[object]) -> str:
    return ", ".join(str(name)[:30] for name in list(names)[:12]) or "nothing"
