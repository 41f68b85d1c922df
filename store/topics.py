"""Topics: a club, a player or a theme, and the articles that are about it."""

import re
from dataclasses import asdict, dataclass, field

from store import search
from store.database import Database
from store.records import Draft

MENTIONS = 3  # in the text, for an article whose headline and tags name none of the names


@dataclass(slots=True, kw_only=True)
class Topic:
    id: int = 0
    name: str
    sport: str | None = None
    names: list[str] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    sources: list[int] = field(default_factory=list)


class _Names:
    def __init__(self, names: list[str], others: list[str]) -> None:
        self.phrases = _phrases(names)
        # Longest first, so that "Bukayo Saka" is not also a "Saka", nor "Arsenal Women" an "Arsenal".
        every = sorted(self.phrases | _phrases(others), key=len, reverse=True)
        self._pattern = re.compile("|".join(phrase.replace(" ", r"[^\w\0]+") + r"\b" for phrase in every))

    def are_subject_of(self, prominent: str, body: str) -> bool:
        return bool(self.phrases) and (self._mentions(prominent) > 0 or self._mentions(body) >= MENTIONS)

    def _mentions(self, text: str) -> int:
        whole = (
            found[0] for found in self._pattern.finditer(text) if not text[found.start() - 1 : found.start()].isalnum()
        )
        return sum(" ".join(search.words(mention)) in self.phrases for mention in whole)


class Matcher:
    """An article matches when it is about one of the names, and about none of the exclusions."""

    def __init__(self, topics: list[Topic]) -> None:
        self._topics = [
            (topic.id, _Names(topic.names, topic.exclusions), _Names(topic.exclusions, [])) for topic in topics
        ]

    def file(self, db: Database, article: int, draft: Draft) -> None:
        if self._topics:
            rows = [(topic, article) for topic in self.topics_of(draft.title, draft.text, draft.tags)]
            db.run("delete from topic_articles where article = ?", [article])
            db.conn.executemany("insert into topic_articles values (?, ?)", rows)

    def topics_of(self, title: str, text: str, tags: list[str]) -> list[int]:
        prominent, body = search.fold("\0".join((title, *tags))), search.fold(text)
        return [
            topic
            for topic, names, exclusions in self._topics
            if (not names.phrases or names.are_subject_of(prominent, body))
            and not exclusions.are_subject_of(prominent, body)
        ]


def every(db: Database) -> list[Topic]:
    return db.records(Topic, "select * from topics order by name collate nocase")


def get(db: Database, topic: int) -> Topic | None:
    return db.record(Topic, "select * from topics where id = ?", [topic])


def save(db: Database, topic: Topic) -> int:
    """Add or change a topic, and match the archive against it without holding the write lock."""
    values = {name: value for name, value in asdict(topic).items() if name != "id"}
    with db.writing():
        topic_id = topic.id or db.add("topics", values)
        db.change("topics", topic_id, values)
        newest = db.value("select coalesce(max(id), 0) from articles")
    found = matching(db, topic)
    with db.writing():
        db.run("delete from topic_articles where topic = ? and article <= ?", [topic_id, newest])
        db.run(
            """insert or ignore into topic_articles
               select ?, id from articles where id in (select value from json_each(?))""",
            [topic_id, found],
        )
    return topic_id


def remove(db: Database, topic: int) -> None:
    db.run("delete from topics where id = ?", [topic])


def matching(db: Database, topic: Topic, newest: int = -1) -> list[int]:
    """The articles that are about the topic, among the `newest` that could be."""
    matcher = Matcher([topic])
    mentioning = _mentioning(db, topic.names or topic.exclusions, newest)
    rows = db.run(
        "select id, title, text, tags from articles join texts using (id) where id in (select value from json_each(?))",
        [mentioning],
    )
    found = [article for article, *content in rows if matcher.topics_of(*content)]
    if topic.names:
        return found
    excluded = set(mentioning) - set(found)
    return [
        row for row in db.column("select id from articles order by id desc limit ?", [newest]) if row not in excluded
    ]


def _mentioning(db: Database, names: list[str], newest: int) -> list[int]:
    any_name = " OR ".join(f'"{phrase}"' for phrase in _phrases(names)) or '""'
    return db.column("select rowid from search where search match ? order by rowid desc limit ?", [any_name, newest])


def _phrases(names: list[str]) -> set[str]:
    return {" ".join(search.words(name)) for name in names} - {""}
