"""Lists of articles, for pages, feeds and exports."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from store import articles, search
from store.database import Database
from store.records import NOT_SPORT, UNDATED, Article, LabelOrigin
from store.topics import Topic

UNSURE, ALL_SPORTS = "unsure", "all"
NARROW = 4000  # a search or topic with fewer matches is sorted whole; a wider one is met while walking back in time
WINDOWS = (1000, 15_000)

_MATCHES = "select rowid from search where search match :match"
_NEWEST_FIRST = "order by published desc, id desc"

Position = tuple[float, int]  # (published, id): a page starts after one, so new arrivals do not shift it


@dataclass(slots=True, kw_only=True)
class Filter:
    sport: str | None = None  # a class, UNSURE, or ALL_SPORTS for everything that is known to be sport
    publisher: str | None = None
    since: float | None = None
    until: float | None = None
    query: str = ""
    topic: Topic | None = None
    ids: list[int] | None = None
    sport_from: tuple[LabelOrigin | str, ...] = ()
    without_video_and_live: bool = False

    def conditions(self, table: str) -> str:
        """Over the parameters of `parameters`; the search and the topic's names are left to the caller."""
        sports = {UNSURE: "{}.sport is null", ALL_SPORTS: f"+{{}}.sport != '{NOT_SPORT}'"}
        topic = self.topic or Topic(name="")
        tests = {
            sports.get(self.sport or "", "{}.sport = :sport"): self.sport,
            "{}.publisher = :publisher": self.publisher,
            "{}.published >= :since": self.since is not None,
            f"{{0}}.published < :until and {{0}}.published != {UNDATED}": self.until is not None,
            "{}.id in (select value from json_each(:ids))": self.ids is not None,
            "{}.kind not in ('video', 'live')": self.without_video_and_live,
            "coalesce({0}.label_from, iif({0}.unsure, null, 'model')) in (select value from json_each(:origins))": (
                self.sport_from
            ),
            "{}.sport = (select coalesce(under, id) from sports where id = :topic_sport)": topic.sport,
            "exists (select 1 from evidence, json_each(:from) where article = {}.id and source = value)": topic.sources,
            "exists (select 1 from topic_articles where topic = :topic and article = {}.id)": topic.id,
        }
        return " and ".join(test.format(table) for test, wanted in tests.items() if wanted) or "true"

    def parameters(self) -> dict[str, Any]:
        topic = self.topic or Topic(name="")
        return {
            "sport": self.sport,
            "publisher": self.publisher,
            "since": self.since,
            "until": self.until,
            "ids": self.ids,
            "origins": list(self.sport_from),
            "topic": topic.id,
            "topic_sport": topic.sport,
            "from": topic.sources,
            "match": search.expression(self.query),
        }


def newest(
    db: Database, wanted: Filter, limit: int, after: Position | None = None, *, each_story_once: bool = True
) -> list[Article]:
    """Newest first. A story is shown by the first copy of it that arrived and passes the filter."""
    parameters = wanted.parameters() | {"limit": limit}
    tests, twin_tests = [wanted.conditions("articles")], [wanted.conditions("twin")]
    in_topic = "select article from topic_articles where topic = :topic"
    if wanted.topic and wanted.topic.id and _is_narrow(db, in_topic, parameters):
        tests.append(f"articles.id in ({in_topic})")
    if after:
        tests.append("(articles.published, articles.id) < (:published, :id)")
        parameters |= {"published": after[0], "id": after[1]}
    if is_search := bool(wanted.query.strip()):
        twin_tests.append(f"exists ({_MATCHES} and rowid = twin.id)")
    first_copy = f"""not exists (select 1 from articles as twin indexed by articles_by_story
        where twin.story = articles.story and twin.id < articles.id and {" and ".join(twin_tests)})"""

    def select(*more: str) -> list[Article]:
        where = " and ".join([*tests, *more, first_copy if each_story_once else "true"])
        return db.records(Article, f"{articles.SELECT} where {where} {_NEWEST_FIRST} limit :limit", parameters)

    if not is_search:
        return select()
    if _is_narrow(db, _MATCHES, parameters):
        return select(f"articles.id in ({_MATCHES})")
    # A common word's matches are many, but the index can be asked for just those among the newest articles' ids.
    for window in WINDOWS:
        rows = f"select id, published from articles where {' and '.join(tests)} {_NEWEST_FIRST} limit {window}"
        count, *bounds = db.run(
            f"select count(*), min(id), max(id), min(published) from ({rows})", parameters
        ).fetchone()
        parameters |= dict(zip(("low", "high", "oldest"), bounds, strict=True))
        within = "articles.published > :oldest" if count == window else "true"
        found = select(within, f"+articles.id in ({_MATCHES} and rowid between :low and :high)")
        if len(found) == limit or count < window:
            return found
    return select(f"+articles.id in ({_MATCHES})")


def everything(db: Database, wanted: Filter) -> Iterator[tuple[Article, str]]:
    """Each article with its text, in order of arrival, a batch at a time."""
    sql = f"{articles.SELECT} not indexed where id > :after and {wanted.conditions('articles')} order by id limit 500"
    after = 0
    while batch := db.records(Article, sql, wanted.parameters() | {"after": after}):
        yield from ((article, articles.text(db, article.id)) for article in batch)
        after = batch[-1].id


def copies(db: Database, stories: list[int]) -> dict[int, list[Article]]:
    found: dict[int, list[Article]] = {story: [] for story in stories}
    sql = f"{articles.SELECT} where story in (select value from json_each(?)) order by id limit 2000"
    for article in db.records(Article, sql, [stories]):
        found[article.story].append(article)
    return found


def volume(db: Database, start: float, step: float, steps: int) -> list[tuple[int, str, int]]:
    """(step number, sport, articles) for what is known to be sport."""
    return db.run(
        """select cast((published - :start) / :step as integer), sport, count(*) from articles
           where published >= :start and published < :end and +sport != :not_sport group by 1, 2""",
        {"start": start, "step": step, "end": start + step * steps, "not_sport": NOT_SPORT},
    ).fetchall()


def publishers(db: Database, limit: int) -> list[str]:
    """By hopping along the index, which costs a step for each publisher and not one for each article."""
    return db.column(
        """with recursive hops (publisher) as (
               select min(publisher) from articles
               union all select (select min(publisher) from articles where publisher > hops.publisher)
               from hops where publisher is not null limit ?
           ) select publisher from hops where publisher is not null""",
        [limit],
    )


def to_review(db: Database, limit: int) -> list[Article]:
    """Where a label would teach most: the model confidently disputes the section, or cannot decide."""
    disputed = f"""{articles.SELECT} indexed by articles_disputed
        where label_from = 'section' and predicted != label and not unsure order by published desc limit ?"""
    unsure = f"{articles.SELECT} where sport is null order by published desc limit ?"
    undecided = sorted(db.records(Article, unsure, [10 * limit]), key=lambda a: (a.kind == "summary", not a.predicted))
    found = db.records(Article, disputed, [limit // 2]) + undecided
    return list({article.story: article for article in found}.values())[:limit]


def _is_narrow(db: Database, rows: str, parameters: dict[str, Any]) -> bool:
    return bool(db.value(f"select count(*) < {NARROW} from ({rows} limit {NARROW})", parameters))
