"""Evidence of each article's sport, and the label that follows from it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from store import state
from store.database import Database
from store.records import Article, LabelOrigin

BY_AUTHORITY: tuple[LabelOrigin, ...] = ("correction", "import", "section")
LIVE_DAYS = 30

# These mean different sports in different countries. Evidence holds them with a "?" for the source to settle.
DOUBTFUL_SECTIONS = ("football", "hockey")


@dataclass(slots=True)
class Evidence:
    article: int
    origin: LabelOrigin
    named: list[str]
    vouched: bool
    source_url: str | None
    source_sport: str | None
    means: dict[str, str] | None

    def sports(self) -> set[str]:
        meant = {(self.means or {}).get(name[:-1]) if name.endswith("?") else name for name in self.named}
        return {sport for sport in (*meant, self.source_sport if self.vouched else None) if sport}


@dataclass(slots=True)
class Labelled:
    """A training example."""

    id: int
    title: str
    text: str
    label: str
    label_from: LabelOrigin
    labelled: float
    published: float
    estimated: bool
    publisher: str | None
    story: int


def note(
    db: Database, article: int, origin: LabelOrigin, named: list[str], source: int = 0, vouched: bool = False
) -> None:
    """Keep what one origin says, in place of what it said before. Call `derive` afterwards."""
    db.run("insert or replace into evidence values (?, ?, ?, ?, ?)", [article, origin, source, named, vouched])


def correct(db: Database, article: int, sport: str | None) -> None:
    """Save a person's correction, or withdraw it with None, for every copy of the article's story."""
    with db.writing():
        copies = db.column("select id from articles where story = (select story from articles where id = ?)", [article])
        for copy in copies:
            db.run("delete from evidence where article = ? and origin = 'correction'", [copy])
            if sport:
                note(db, copy, "correction", [sport])
        derive(db, copies)


def said(db: Database, article: int, origin: LabelOrigin) -> list[str] | None:
    """What an origin has said, apart from any source."""
    named: list[str] | None = db.value(
        "select named from evidence where (article, origin, source) = (?, ?, 0)", [article, origin]
    )
    return named


def evidence(db: Database, articles: list[int]) -> list[Evidence]:
    return db.records(
        Evidence,
        """select article, origin, named, vouched, url as source_url, sport as source_sport, means
           from evidence left join sources on sources.id = source
           where article in (select value from json_each(?))""",
        [articles],
    )


def derive(db: Database, articles: Iterable[int]) -> None:
    """Label each article by its highest origin. Sections that disagree give no label."""
    articles = list(articles)
    classes = class_of(db)
    named: dict[tuple[int, str], set[str]] = defaultdict(set)
    for row in evidence(db, articles):
        named[row.article, row.origin] |= {classes[sport] for sport in row.sports()}

    def verdicts() -> Iterator[tuple[str | None, str | None, float, int]]:
        for article in articles:
            origin = next((origin for origin in BY_AUTHORITY if len(named[article, origin]) == 1), None)
            yield named[article, origin].pop() if origin else None, origin, time.time(), article

    changed = db.conn.executemany(
        """update articles set label = ?1, label_from = ?2, labelled = ?3
           where id = ?4 and (label is not ?1 or label_from is not ?2)""",
        verdicts(),
    )
    if changed.rowcount > 0:
        mark_changed(db)


def reasons(db: Database, article: Article) -> list[str]:
    """What each origin says of an article, in words."""
    sentences = []
    for row in sorted(evidence(db, [article.id]), key=lambda row: BY_AUTHORITY.index(row.origin)):
        who = {"correction": "A correction", "import": "An imported label"}.get(row.origin, "The publisher's section")
        if named := " and ".join(sorted(row.sports())):
            sentences.append(f"{who}{f', as listed by {row.source_url},' if row.source_url else ''} says {named}.")
    if sentences and not article.label_from:
        sentences.append("These disagree, so it has no label.")
    return sentences


def mark_changed(db: Database) -> None:
    state.count_up(db, "label_changes")


def class_of(db: Database) -> dict[str, str]:
    """The class that each sport id counts as today."""
    return dict(db.run("select id, coalesce(under, id) from sports"))


def listed_by(db: Database, source: int) -> list[int]:
    return db.column("select article from evidence where source = ? and source != 0", [source])


def naming(db: Database, sport: str) -> list[int]:
    """The articles whose evidence may name this sport."""
    return db.column(
        """select distinct article from sports, evidence left join sources on sources.id = source
           where ? in (sports.id, renamed_to)
           and (sport = sports.id or instr(named || coalesce(means, ''), '"' || sports.id))""",
        [sport],
    )


def counts(db: Database) -> dict[str, int]:
    return dict(db.run("select label, count(*) from articles where label is not null group by label"))


def examples(db: Database, per_class: int) -> Iterator[Labelled]:
    """Each class's newest labelled articles, and every correction however old."""
    ids = db.column(
        """select id from (
               select id, row_number() over (
                   partition by label
                   order by label_from = 'correction' desc, iif(estimated, first_seen, published) desc, id desc
               ) as place, label_from from articles where label is not null
           ) where place <= ? or label_from = 'correction'""",
        [per_class],
    )
    rows = db.run(
        """select id, title, text, label, label_from, labelled, published, estimated, publisher, story
           from articles join texts using (id)
           where id in (select value from json_each(?)) and label is not null""",
        [ids],
    )
    return (Labelled(*row) for row in rows)


def live_answers(db: Database, since: float, until: float) -> list[tuple[str, str]]:
    """(label, the answer given on arrival) for the crawled articles that have both."""
    return db.run(
        """select label, coalesce(under, sports.id) from articles join sports on sports.id = first_predicted
           where first_predicted is not null and label is not null and first_seen between ? and ?
           order by first_seen desc limit 5000""",
        [since, until],
    ).fetchall()
