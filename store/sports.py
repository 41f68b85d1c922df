"""The sports, and the names that they go by.

Labels, sources and models keep the id that they were given. Renaming or merging a sport only puts its row `under`
another, so nothing is lost and no old id can come back as a class.
"""

import re
from collections.abc import Iterable
from dataclasses import asdict, replace

from store import labels
from store.database import Database, columns
from store.errors import StoreError
from store.records import NOT_SPORT, OTHER_SPORT, Sport

RESERVED_IDS = ("all", "unsure", "search", "topics")  # they name pages and feeds


def plain_name(name: str) -> str:
    """`Formula-1`, `formula_1` and ` FORMULA 1` are one name."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def every(db: Database) -> list[Sport]:
    return db.records(Sport, f"select {columns(Sport)} from sports order by rowid")


def classes(db: Database) -> list[Sport]:
    found = [sport for sport in every(db) if not sport.under]
    return sorted(found, key=lambda sport: (sport.id == NOT_SPORT, sport.id == OTHER_SPORT, sport.name.casefold()))


def ids_by_name(db: Database) -> dict[str, str]:
    """Every plain id, name and alias. An id outranks a name, and a name an alias."""
    found = every(db)
    return (
        {plain_name(alias): sport.id for sport in found for alias in sport.aliases}
        | {plain_name(sport.name): sport.id for sport in found}
        | {plain_name(sport.id): sport.id for sport in found}
    )


def find(db: Database, name: str) -> Sport:
    if not (found := _named(db, name)):
        known = ", ".join(sport.id for sport in classes(db))
        raise StoreError(f"There is no sport called {name!r}; use one of {known}, or add it with `sports add`.")
    return found


def find_class(db: Database, name: str) -> Sport:
    found = find(db, name)
    return find(db, found.under) if found.under else found


def seed(db: Database, sports: Iterable[Sport]) -> None:
    with db.writing():
        for sport in sorted(sports, key=lambda sport: bool(sport.under)):
            db.add("sports", asdict(sport))


def add(
    db: Database,
    given: str,
    name: str = "",
    words: Iterable[str] = (),
    aliases: Iterable[str] = (),
    split: bool = False,
) -> Sport:
    """Add a sport, promote a minor one to a class, or give an existing one more words."""
    sport_id = _checked_id(given)
    with db.writing():
        _take_alias(db, given, split=split)
        sport = _named(db, sport_id) or Sport(id=sport_id, name=_display_name(given))
        for each in (*(aliases := list(aliases)), name):
            _require_free(db, each, sport)
        sport = replace(
            sport,
            name=name.strip() or sport.name,
            under=None,
            words=list(dict.fromkeys([*sport.words, *words])),
            aliases=list(dict.fromkeys([*sport.aliases, *aliases])),
        )
        _save(db, sport)
        db.run("update sports set under = ?1 where renamed_to = ?1", [sport.id])
        labels.derive(db, labels.naming(db, sport.id))
    return sport


def set_words(db: Database, sport_id: str, words: list[str]) -> None:
    db.change("sports", sport_id, {"words": words})


def rename(db: Database, old: str, new: str) -> Sport:
    """Give a sport a new display name, and the id that follows from it."""
    new_id, name = _checked_id(new), _display_name(new)
    with db.writing():
        sport = _existing_class(db, old)
        _require_free(db, new_id, sport)
        if new_id == sport.id or sport.id in (NOT_SPORT, OTHER_SPORT):
            db.change("sports", sport.id, {"name": name})
            return replace(sport, name=name)
        renamed = replace(sport, id=new_id, name=name)
        _save(db, renamed)
        db.run(
            "update sports set renamed_to = ?2, words = '[]', aliases = '[]' where ?1 in (id, renamed_to)",
            [sport.id, new_id],
        )
        _put_under(db, sport.id, new_id)
    return renamed


def merge(db: Database, old: str, into: str) -> Sport:
    with db.writing():
        sport, target = _existing_class(db, old), _existing_class(db, into)
        if sport.id == target.id:
            raise StoreError(f"{old!r} and {into!r} are the same sport; name two different ones.")
        if sport.id in (NOT_SPORT, OTHER_SPORT):
            raise StoreError(f"{sport.id} cannot be merged away; merge other sports into it instead.")
        _put_under(db, sport.id, target.id)
    return target


def _put_under(db: Database, old: str, new: str) -> None:
    affected = labels.naming(db, old)
    db.run("update sports set under = :new where :old in (id, under)", {"old": old, "new": new})
    for column in ("label", "predicted"):
        db.run(f"update articles set {column} = ? where {column} = ?", [new, old])
    labels.derive(db, affected)  # sections that disagreed may now agree
    labels.mark_changed(db)


def _save(db: Database, sport: Sport) -> None:
    if _get(db, sport.id):
        db.change("sports", sport.id, asdict(sport))
    else:
        db.add("sports", asdict(sport))


def _row_for(db: Database, name: str) -> Sport | None:
    return _get(db, ids_by_name(db).get(plain_name(name), ""))


def _named(db: Database, name: str) -> Sport | None:
    """A former name leads to the sport that it became."""
    found = _row_for(db, name)
    return _get(db, found.renamed_to) if found and found.renamed_to else found


def _take_alias(db: Database, name: str, *, split: bool) -> None:
    """An alias may be the same sport, as Soccer is, or one kind of it, as Rugby league is. Only the user can say."""
    owner = _row_for(db, name)
    if not owner or plain_name(name) in (plain_name(owner.id), plain_name(owner.name)):
        return
    if not split:
        raise StoreError(
            f"{name!r} is another name for {owner.id}; add {owner.id} if you mean that, "
            "or use `sports add --split` to make it a sport of its own."
        )
    db.change("sports", owner.id, {"aliases": [each for each in owner.aliases if plain_name(each) != plain_name(name)]})


def _display_name(typed: str) -> str:
    name = " ".join(typed.replace("_", " ").split())
    return name[:1].upper() + name[1:]


def _require_free(db: Database, name: str, sport: Sport) -> None:
    if (owner := _named(db, name)) and owner.id != sport.id:
        raise StoreError(f"{name!r} already names {owner.id}; choose another name, or use `sports merge`.")


def _get(db: Database, sport_id: str) -> Sport | None:
    return db.record(Sport, f"select {columns(Sport)} from sports where id = ?", [sport_id])


def _existing_class(db: Database, name: str) -> Sport:
    sport = find(db, name)
    if sport.under:
        raise StoreError(
            f"{sport.id} is filed under {sport.under}; make it a class with `sports add {sport.id}` first."
        )
    return sport


def _checked_id(name: str) -> str:
    sport_id = plain_name(name).replace(" ", "_")
    if not 0 < len(sport_id) <= 40 or sport_id in RESERVED_IDS:
        raise StoreError(f"{name!r} cannot name a sport; use 1 to 40 letters or digits, and not {RESERVED_IDS}.")
    return sport_id
