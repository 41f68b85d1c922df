"""Dates as publishers write them."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser

# Where an abbreviation is shared, the commonest in sports news wins: IST is India's and CST is America's.
_HOURS_FROM_UTC = {
    "UT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "MEZ": 1, "WAT": 1, "CEST": 2, "MESZ": 2, "EET": 2, "SAST": 2,
    "CAT": 2, "EEST": 3, "MSK": 3, "EAT": 3, "GST": 4, "PKT": 5, "IST": 5.5, "WIB": 7, "SGT": 8, "HKT": 8, "PHT": 8,
    "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "AEST": 10, "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "NDT": -2.5, "NST": -3.5, "BRT": -3, "ART": -3, "ADT": -3, "AST": -4, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6,
    "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9, "HST": -10, "GMT": 0, "UTC": 0, "Z": 0,
}  # fmt: skip
_ZONES = {name: int(hours * 3600) for name, hours in _HOURS_FROM_UTC.items()}
_AMERICAN_CLOCKS = {"ET": "New_York", "CT": "Chicago", "MT": "Denver", "PT": "Los_Angeles"}  # summer or winter
_NAME_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[+-]\d)|\(.*\)")  # dateutil reads GMT+2 as two hours behind
_UNIX_TIME = re.compile(r"\d{10}(\d{3})?")
_DAY_AND_MONTH_IN_FIGURES = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}")
_DAY_MONTH_AND_REST = re.compile(r"\b(\d\d?)\.? ([^\W\d]{3,12})\.? (\d{4} \d.*)")
_NO_DATE = datetime(1, 1, 1)  # noqa: DTZ001 - naive on purpose: a zone comes only from the text
_LONGEST = 80


def parse(text: object, *, day_first: bool | None = None) -> datetime | None:
    """The time, naive if it names no zone. None if it is no date, or if only `day_first` could settle it."""
    text = str(text or "").strip()
    if not text or len(text) > _LONGEST or (day_first is None and is_ambiguous(text)):
        return None
    if _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        day_first = not text[:4].isdigit() and (day_first or bool(re.match(r"\d\d?\.\d", text)))
    try:
        when = parser.parse(_NAME_BEFORE_OFFSET.sub("", text), default=_NO_DATE, dayfirst=day_first, tzinfos=_zone)
        when.utcoffset()  # raises for an offset of a day or more
    except (ValueError, OverflowError):
        return None
    return when if when.year > 1 else None


def parse_in_any_language(text: object) -> datetime | None:
    """Some feeds write RFC 822 dates with their own language's days and months."""
    if when := parse(text):
        return when
    found = _DAY_MONTH_AND_REST.search(str(text or "")[:_LONGEST])
    return parse(f"{found[1]} {_english_month(found[2])} {found[3]}") if found else None


@lru_cache(maxsize=256)
def _english_month(name: str) -> str:
    import dateparser  # slow to load, and seldom needed

    when = dateparser.parse(f"15 {name} 2020", settings={"STRICT_PARSING": True})
    return when.strftime("%b") if when else name


def is_ambiguous(text: str) -> bool:
    found = _DAY_AND_MONTH_IN_FIGURES.match(text)
    return bool(found and int(found[1]) != int(found[2]) and max(int(found[1]), int(found[2])) <= 12)


def plausible(when: datetime | None) -> datetime | None:
    """Drop a placeholder such as 1970, and any time more than a day ahead."""
    return when if when and when.year > 1970 and when.year < 9999 and timestamp(when) < time.time() + 86400 else None


def timestamp(when: datetime) -> float:
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def most_exact(*candidates: datetime | None) -> datetime | None:
    """The first plausible time that has a zone, else the first plausible one."""
    found = [when for when in map(plausible, candidates) if when]
    return next((when for when in found if when.tzinfo), found[0] if found else None)


def _zone(name: str | None, offset: int | None) -> int | ZoneInfo | None:
    if offset is None and name in _AMERICAN_CLOCKS:
        return ZoneInfo(f"America/{_AMERICAN_CLOCKS[name]}")
    return _ZONES.get(name or "") if offset is None else offset
