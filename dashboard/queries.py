"""The filters and the paging that pages, feeds and the API share."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from flask import abort

from dashboard.context import classes, db
from store import browsing, sports
from store.browsing import ALL_SPORTS, UNSURE, Filter
from store.records import Article

POSITION = r"^(-?[0-9]{1,12}(\.[0-9]{1,20})?_[0-9]{1,15})?$"


@dataclass(slots=True)
class Page:
    articles: list[Article]
    next: str | None  # the position after the last article, if more follow


def page(wanted: Filter, size: int, after: str = "", *, each_story_once: bool = True) -> Page:
    if not re.match(POSITION, after):
        abort(400, "That is not a position in a list; start again from the first page.")
    published, _, article = after.partition("_")
    position = (float(published), int(article)) if after else None
    found = browsing.newest(db(), wanted, size + 1, position, each_story_once=each_story_once)
    return Page(found[:size], f"{found[size - 1].published!r}_{found[size - 1].id}" if found[size:] else None)


def class_named(name: str) -> str:
    """An alias or a former id leads to today's class, so that old addresses keep working."""
    if name in (UNSURE, ALL_SPORTS) or name in classes():
        return name
    if sports.plain_name(name) not in sports.ids_by_name(db()):
        abort(404, f"There is no sport called {name[:60]!r}.")
    return sports.find_class(db(), name).id


def between(since: date | None, until: date | None, zone: tzinfo) -> tuple[float | None, float | None]:
    """From the start of one day to the end of another."""
    return (
        datetime.combine(since, time.min, zone).timestamp() if since else None,
        datetime.combine(until, time.max, zone).timestamp() if until else None,
    )
