"""`why URL`: how an address was found, what happened to it, and why it has its sport."""

import time
from collections.abc import Iterator

from crawler import addresses
from sportsdesk.desk import Desk
from sportsdesk.serving import Serving
from store import articles, health, labels, links, sources
from store.database import Database
from store.records import Article, Link


def account(desk: Desk, db: Database, url: str) -> Iterator[str]:
    key = addresses.key(url)
    link = links.with_key(db, key)
    article = articles.get(db, link.article) if link and link.article else articles.with_key(db, key)
    if link:
        yield from _of_link(link, has_article=bool(article))
    elif article:
        yield f"It was imported on {_when(article.first_seen)}."
    else:
        yield from _of_stranger(db, url)
    if article:
        what = "its headline and summary only" if article.kind == "summary" else f"a whole {article.kind}"
        yield f"It is article {article.id}, {article.title!r}, stored as {what.replace('whole live', 'live blog')}."
        yield from labels.reasons(db, article)
        yield from _of_answer(desk, db, article)


def _of_link(link: Link, *, has_article: bool) -> Iterator[str]:
    yield f"It was found on {_when(link.first_seen)} in {link.found_on} (source {link.source})."
    yield f"{link.reason}."
    if link.state == "waiting" and link.attempts:
        yield f"Tries so far: {link.attempts}. It will be tried again from {_when(link.due)}."
    elif link.state == "failed":
        yield f"It was given up after {link.attempts} tries."
    elif link.state == "stored" and not has_article:
        yield "Its article has since been removed by the keep_days limit."


def _of_stranger(db: Database, url: str) -> Iterator[str]:
    near = [source for source in sources.every(db) if addresses.site(source.url) == addresses.site(url)]
    if not any(addresses.key(source.url) == addresses.key(url) for source in near):
        yield "No source has listed this address, and it has not been imported."
    if not near:
        yield "No source is on its site; add its feed or section with `sportsdesk sources add`."
    for source in near[:10]:
        flag, sentence = health.condition(source, time.time())
        yield f"Source {source.id}, {source.url}, is {flag}: {sentence}."


def _of_answer(desk: Desk, db: Database, article: Article) -> Iterator[str]:
    if not article.predicted:
        yield "The model knows none of its words."
        return
    sorter = Serving(desk).current(db).sorter
    words = ", ".join(
        word for word, _ in sorter.explain(article.title, articles.text(db, article.id), article.predicted)
    )
    verb = "is unsure, and its best guess is" if article.unsure else "says"
    yield f"The model {verb} {article.predicted} ({article.confidence:.0%}){words and ', by the words: '}{words}."


def _when(moment: float) -> str:
    return time.strftime("%d %b %Y at %H:%M %Z", time.localtime(moment))
