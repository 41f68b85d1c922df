"""Corrections, the review queue, and the box that classifies pasted text."""

import string

from flask import Blueprint, redirect, render_template, request, session
from flask.typing import ResponseReturnValue

from dashboard import access
from dashboard.context import classes, db, or_404, services
from store import articles, browsing, labels, sports

QUEUE = 60
RESERVED_KEYS = "zx"  # undo and skip

blueprint = Blueprint("labelling", __name__)


@blueprint.post("/articles/<int:article_id>/correction")
def correct(article_id: int) -> ResponseReturnValue:
    """An empty sport withdraws the correction."""
    article, chosen = or_404(articles.get(db(), article_id)), request.form.get("sport")
    sport = sports.find_class(db(), chosen).id if chosen else None
    labels.correct(db(), article_id, sport)
    if "undoing" not in request.form:
        before = article.sport if article.label_from == "correction" else ""
        session["corrected"] = {"article": article_id, "sport": sport, "before": before}
    return redirect(access.own_path(request.form.get("back")), 303)


@blueprint.get("/review")
def review() -> str:
    queue = browsing.to_review(db(), QUEUE)
    skipped = max(request.args.get("skipped", 0, type=int), 0)
    article = next(iter(queue[skipped:]), None)
    return render_template(
        "review.html",
        article=article,
        text=article and articles.text(db(), article.id),
        left=len(queue[skipped:]),
        more=len(queue) == QUEUE,
        skipped=skipped,
        keys=_keys(),
    )


@blueprint.route("/classify", methods=["GET", "POST"])
def classify() -> str:
    text = request.form.get("text", "")
    if not text.strip():
        return render_template("classify.html", text="")
    sorter = services().sorter(db())
    answer = sorter.sort([("", text)])[0]
    words = sorter.explain("", text, answer.sport)
    return render_template("classify.html", text=text, answer=answer, words=words)


def _keys() -> dict[str, str]:
    """A key for each sport, from its own name where that has one free."""
    keys: dict[str, str] = {}
    for sport in sorted(classes().values(), key=lambda sport: " " in sport.name):
        letters = (
            key for key in sport.name.lower() + string.ascii_lowercase + "3456789" if key.isascii() and key.isalnum()
        )
        keys[sport.id] = next((key for key in letters if key not in (*keys.values(), *RESERVED_KEYS, "1", "2")), "")
    return keys
