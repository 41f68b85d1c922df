"""Adding sources: one by one, from OPML, or the starter list."""

import csv
from importlib.resources import files
from typing import Any

from crawler import addresses, opml
from sportsdesk.decoding import decode
from sportsdesk.errors import UserError
from store import labels, sources, sports
from store.database import Database
from store.labels import DOUBTFUL_SECTIONS
from store.records import Source

MAX_OPML_BYTES = 50 * 2**20


def web_address(address: str) -> str:
    """An address as people type or paste it."""
    typed = address.strip().removeprefix("feed:").removeprefix("//")
    has_scheme = "://" in typed or (":" in typed and not typed.partition(":")[2][:1].isdigit())
    if not (url := addresses.web_address(typed if has_scheme else f"https://{typed}")) or " " in addresses.host(url):
        raise UserError(f"{address!r} is not a web address; give one that starts with http:// or https://.")
    return url


def add(db: Database, address: str, **choices: Any) -> Source:
    return sources.add(db, web_address(address), **checked(db, choices))


def checked(db: Database, choices: dict[str, Any]) -> dict[str, Any]:
    """The user's choices, with sports named by id."""
    if "sport" in choices:
        choices["sport"] = sports.find(db, choices["sport"]).id if choices["sport"] else None
    if "means" in choices:
        if strange := choices["means"].keys() - set(DOUBTFUL_SECTIONS):
            raise UserError(f"Only {' and '.join(DOUBTFUL_SECTIONS)} need a meaning, not {min(strange)!r}.")
        choices["means"] = {word: sports.find(db, sport).id for word, sport in choices["means"].items()}
    return choices


def add_starters(db: Database, sport: str | None = None) -> list[Source]:
    wanted, classes = sport and sports.find_class(db, sport).id, labels.class_of(db)
    lines = files("sportsdesk").joinpath("starter-sources.csv").read_text(encoding="utf-8").splitlines()
    with db.writing():
        return [
            sources.add(
                db,
                row["url"],
                title=row["title"],
                sport=row["sport"] or None,
                means={word: row[word] for word in DOUBTFUL_SECTIONS if row[word]},
            )
            for row in csv.DictReader(lines)
            if (not wanted or classes.get(row["sport"]) == wanted) and not sources.with_url(db, row["url"])
        ]


def import_opml(db: Database, content: bytes) -> str:
    """A folder named after a sport labels its feeds. Return what happened."""
    if len(content) > MAX_OPML_BYTES:
        raise UserError(f"The file is larger than the limit of {MAX_OPML_BYTES >> 20} MB for OPML; split it.")
    if not (subscriptions := opml.read(decode(content))):
        raise UserError("The file lists no feeds; export OPML from your feed reader and give that file.")
    named, added, labelled, refused, doubtful = sports.ids_by_name(db), 0, 0, [], set()
    with db.writing():
        for feed in subscriptions:
            folders = [sports.plain_name(folder) for folder in feed.folders]
            doubtful |= set(folders) & set(DOUBTFUL_SECTIONS)
            found = {named[folder] for folder in folders if folder in named and folder not in DOUBTFUL_SECTIONS}
            url = addresses.web_address(feed.url.strip().replace("feed://", "http://", 1))
            if not url:
                refused.append(feed.url)
            elif not sources.with_url(db, url):
                added, labelled = added + 1, labelled + (len(found) == 1)
                sources.add(db, url, title=feed.title, sport=found.pop() if len(found) == 1 else None)
    notes = [f"Added {added} of {len(subscriptions)} sources, {labelled} of them with a sport."]
    notes += [
        f"The folder {word!r} can mean several sports, so its feeds have none; edit them to say which."
        for word in sorted(doubtful)
    ]
    notes += [f"Left out {url[:100]!r}, which is not a web address." for url in refused[:10]]
    return " ".join(notes)


def export_opml(db: Database) -> bytes:
    names = {sport.id: sport.name for sport in sports.every(db)} | {"football": "Soccer"}  # read back without doubt
    return opml.write(
        opml.Subscription(source.url, source.title, [names[source.sport]] if source.sport else [])
        for source in sources.every(db)
    )
