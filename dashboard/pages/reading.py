"""The front page, the sports, search, and the article."""

import time
from datetime import date, datetime, timedelta
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import charts, feeds, queries
from dashboard.context import classes, db, or_404, services, zone
from store import articles, browsing, health, jobs, labels, sources, topics
from store.browsing import ALL_SPORTS, UNSURE, Filter
from store.records import NOT_SPORT

PAGE_SIZE = 30
PER_SPORT = 4
VOLUME_DAYS = 14
PUBLISHERS_LISTED = 500

blueprint = Blueprint("reading", __name__)


@blueprint.get("/")
def front() -> str:
    now = time.time()
    is_fresh = bool(browsing.newest(db(), Filter(sport=ALL_SPORTS, since=now - 86400), 1))
    sections = {
        sport: found
        for sport in (*classes(), UNSURE)
        if sport != NOT_SPORT
        and (found := browsing.newest(db(), Filter(sport=sport, since=now - 86400 if is_fresh else None), PER_SPORT))
    }
    today = datetime.now(zone()).replace(hour=0, minute=0, second=0, microsecond=0)
    first_day = today - timedelta(days=VOLUME_DAYS - 1)
    counts = browsing.volume(db(), first_day.timestamp(), 86400, VOLUME_DAYS)
    every_source = sources.every(db())
    return render_template(
        "front.html",
        is_fresh=is_fresh,
        sections=sections,
        copies=browsing.copies(db(), [article.story for found in sections.values() for article in found]),
        volume=counts and charts.volume(counts, first_day, VOLUME_DAYS),
        concerns=health.concerns(db(), now),
        sorting_problem=services().sorting_problem(db()),
        offline=health.nothing_reachable(every_source),
        sources=every_source,
        crawl=next(iter(jobs.latest(db(), "crawl", 1)), None),
        topics=topics.every(db()),
    )


@blueprint.get("/sports/<sport>")
def sport(sport: str) -> ResponseReturnValue:
    if (today := queries.class_named(sport)) != sport:
        return redirect(url_for(".sport", sport=today))
    title = {UNSURE: "Unsure", ALL_SPORTS: "All sport"}.get(sport) or classes()[sport].name
    return listing(Filter(sport=sport), title=title, feed=feeds.links(sport))


@blueprint.get("/search")
def search() -> str:
    query, sport = request.args.get("q", "").strip(), request.args.get("sport")
    wanted = Filter(sport=sport and queries.class_named(sport))
    feed = (
        feeds.links("search", q=query, sport=wanted.sport, publisher=request.args.get("publisher")) if query else None
    )
    return listing(wanted, title=f"Search: {query}" if query else "Search", choose_sport=True, feed=feed)


@blueprint.get("/articles/<int:article_id>")
def article(article_id: int) -> str:
    found = or_404(articles.get(db(), article_id))
    text = articles.text(db(), article_id)
    return render_template(
        "article.html",
        article=found,
        text=text,
        reasons=labels.reasons(db(), found),
        words=services().sorter(db()).explain(found.title, text, found.predicted),
        others=[copy for copy in browsing.copies(db(), [found.story])[found.story] if copy.id != found.id],
    )


def listing(wanted: Filter, *, each_story_once: bool = True, **shown: Any) -> str:
    """A list of articles, narrowed by the request's own filters."""
    wanted.query, wanted.publisher = request.args.get("q", ""), request.args.get("publisher")
    wanted.since, wanted.until = queries.between(_day("since"), _day("until"), zone())
    page = queries.page(wanted, PAGE_SIZE, request.args.get("after", ""), each_story_once=each_story_once)
    ids, publishers = [article.id for article in page.articles], browsing.publishers(db(), PUBLISHERS_LISTED)
    return render_template(
        "listing.html",
        page=page,
        query=wanted.query,
        texts={article: text for article, _, text in articles.texts(db(), ids)} if wanted.query else {},
        copies=browsing.copies(db(), [article.story for article in page.articles]),
        publishers=publishers if len(publishers) < PUBLISHERS_LISTED else None,
        **shown,
    )


def _day(name: str) -> date | None:
    try:
        return date.fromisoformat(request.args[name]) if request.args.get(name) else None
    except ValueError:
        return abort(400, f"Write the {name} date as 2025-03-31.")
