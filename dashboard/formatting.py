"""What templates use to show things."""

import re
import time
from datetime import UTC, datetime

from flask import Flask, g, request, url_for
from markupsafe import Markup, escape

from dashboard import access, context
from store import health, search, sports

SNIPPET = 240
COLOURS = 16

_WORD = re.compile(r"[^\W_][\w\u0300-\u036f]*")


def install(app: Flask) -> None:
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= {
        "when": when,
        "sport_name": sport_name,
        "colour": colour,
        "highlighted": highlighted,
        "duration": health.duration,
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "figure": "{:.3f}".format,
    }
    app.jinja_env.globals |= {
        "classes": context.classes,
        "site": context.site,
        "is_protected": access.is_protected,
        "this_page": this_page,
    }


def when(moment: float) -> Markup:
    """In the reader's zone if their browser has told it; the script rewrites it in their own style."""
    local = datetime.fromtimestamp(moment, context.zone())
    layout = "%d %b, %H:%M %Z" if abs(time.time() - moment) < 300 * 86400 else "%d %b %Y"
    instant = local.astimezone(UTC).isoformat(timespec="seconds")
    return Markup('<time datetime="{}">{}</time>').format(instant, local.strftime(layout))


def sport_name(sport: str | None) -> str:
    if "sport_names" not in g:
        g.sport_names = {each.id: each.name for each in sports.every(context.db())}
    return str(g.sport_names.get(sport, sport or "Unsure"))


def colour(sport: str | None) -> str:
    known = list(context.classes())
    return f"c{known.index(sport) % COLOURS}" if sport in known else "rest"


def this_page(**changes: object) -> str:
    arguments = {name: value for name, value in request.args.items() if not name.startswith("_") and name != "endpoint"}
    return url_for(request.endpoint or "reading.front", **{**arguments, **(request.view_args or {}), **changes})


def highlighted(text: str, query: str, *, snippet: bool = False) -> Markup:
    """The text as it is written, with the query's words marked; or only the part around the first of them."""
    wanted = {word for phrase in search.terms(query)[0] for word in phrase.split()}
    if snippet:
        first = next((word.start() for word in _WORD.finditer(text) if search.fold(word[0]) in wanted), 0)
        start = text.find(" ", first - SNIPPET // 3) + 1 if first > SNIPPET // 3 else 0
        start = min(start, first)
        cut = len(text) > start + SNIPPET
        text = "…" * bool(start) + (text[start : start + SNIPPET].rsplit(" ", 1)[0] + "…" if cut else text[start:])
    parts, done = [], 0
    for word in _WORD.finditer(text) if wanted else ():
        if search.fold(word[0]) in wanted:
            parts += [escape(text[done : word.start()]), Markup("<mark>{}</mark>").format(word[0])]
            done = word.end()
    return Markup().join([*parts, text[done:]])
