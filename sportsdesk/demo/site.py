"""Three fictional outlets: one with a feed for each section, one with a news sitemap, and one with only pages."""

import random
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from importlib.resources import files

from anyascii import anyascii
from flask import Flask, Response, abort, render_template

OUTLETS = {"courier": "The Courier", "gazette": "Evening Gazette", "touchline": "Touchline"}
UNSECTIONED = "news"
DAYS = 6

_SECTIONS = {"not_sport": "business", "other_sport": "more-sport", "football": "soccer"}


@dataclass(frozen=True, slots=True)
class Story:
    outlet: str
    section: str
    title: str
    paragraphs: list[str]
    published: datetime

    @property
    def path(self) -> str:
        slug = "-".join(re.findall(r"[a-z0-9]+", anyascii(self.title).lower()))
        return f"/{self.outlet}/{self.section}/{slug}"


def stories() -> list[Story]:
    """Newest first. Some are in no section, and a few are carried by two outlets."""
    now, chance = datetime.now(UTC).replace(microsecond=0), random.Random(0)
    found = []
    for file in sorted(files(__package__).joinpath("articles").iterdir(), key=lambda file: file.name):
        sport, texts = file.name.removesuffix(".md"), re.split(r"(?m)^# ", file.read_text(encoding="utf-8"))[1:]
        for number, text in enumerate(texts):
            title, *paragraphs = filter(None, text.splitlines())
            outlet = "courier" if sport in ("not_sport", "other_sport") else list(OUTLETS)[number % len(OUTLETS)]
            section = UNSECTIONED if number % 7 == 1 else _SECTIONS.get(sport, sport.replace("_", "-"))
            age = chance.uniform(0.01, 0.9) if number < 4 else chance.uniform(1, DAYS)
            found.append(Story(outlet, section, title, paragraphs, now - timedelta(seconds=int(age * 86400))))
            if number == 2 and len(texts) > 20:
                found.append(replace(found[-1], outlet="gazette", published=found[-1].published - timedelta(minutes=9)))
    return sorted(found, key=lambda story: story.published, reverse=True)


def sources() -> list[tuple[str, str, str | None]]:
    """The path, publisher and sport of each source that the demo follows."""
    sport_of = {UNSECTIONED: None} | {section: sport for sport, section in _SECTIONS.items()}
    sections = sorted({story.section for story in stories() if story.outlet == "courier"})
    return [
        *(
            (f"/courier/{section}/feed.xml", OUTLETS["courier"], sport_of.get(section, section.replace("-", "_")))
            for section in sections
        ),
        ("/gazette/sitemap.xml", OUTLETS["gazette"], None),
        ("/touchline/", OUTLETS["touchline"], None),
    ]


def create_app() -> Flask:
    app = Flask(__name__)
    app.jinja_env.globals["outlets"] = OUTLETS
    by_path = {story.path: story for story in stories()}

    def listed(outlet: str, section: str | None = None) -> list[Story]:
        return [s for s in by_path.values() if s.outlet == outlet and section in (None, s.section)] or abort(404)

    @app.get("/robots.txt")
    def robots() -> Response:
        return Response("User-agent: *\nAllow: /\n", mimetype="text/plain")

    @app.get("/<outlet>/<section>/feed.xml")
    def feed(outlet: str, section: str) -> Response:
        return Response(render_template("feed.xml", stories=listed(outlet, section)), mimetype="application/rss+xml")

    @app.get("/<outlet>/sitemap.xml")
    def sitemap(outlet: str) -> Response:
        return Response(render_template("sitemap.xml", stories=listed(outlet)), mimetype="application/xml")

    @app.get("/<outlet>/")
    @app.get("/<outlet>/<section>/")
    def section_page(outlet: str, section: str | None = None) -> str:
        return render_template("section.html", stories=listed(outlet, section), outlet=outlet)

    @app.get("/<outlet>/<section>/<slug>")
    def article(outlet: str, section: str, slug: str) -> str:
        return render_template("article.html", story=by_path.get(f"/{outlet}/{section}/{slug}") or abort(404))

    return app
