"""Topics: their list, their pages, and the form with its preview."""

from dataclasses import replace

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import feeds, forms
from dashboard.context import db, or_404
from dashboard.pages.reading import listing
from store import browsing, labels, sources, topics
from store.browsing import Filter
from store.records import Article
from store.topics import Topic

PREVIEW_SIZE, PREVIEW_AMONG = 10, 150

blueprint = Blueprint("topics", __name__, url_prefix="/topics")


@blueprint.get("")
def index() -> str:
    return render_template("topics.html", topics=topics.every(db()))


@blueprint.get("/<int:topic_id>")
def show(topic_id: int) -> str:
    topic = or_404(topics.get(db(), topic_id))
    return listing(Filter(topic=topic), title=topic.name, topic=topic, feed=feeds.links(f"topics/{topic_id}"))


@blueprint.route("/new", methods=["GET", "POST"])
@blueprint.route("/<int:topic_id>/edit", methods=["GET", "POST"])
def edit(topic_id: int = 0) -> ResponseReturnValue:
    topic = or_404(topics.get(db(), topic_id)) if topic_id else Topic(name="")
    topic.sport = labels.class_of(db()).get(topic.sport or "")
    if request.method == "POST":
        topic = _from_form(topic_id)
        if "preview" not in request.form and topic.name and (topic.names or topic.sport or topic.sources):
            return redirect(url_for(".show", topic_id=topics.save(db(), topic)), 303)
        if "preview" not in request.form:
            flash("A topic needs a title, and at least a name to follow, a sport or a source.", "error")
    return render_template("topic_form.html", topic=topic, preview=_preview(topic), sources=sources.every(db()))


@blueprint.post("/<int:topic_id>/remove")
def remove(topic_id: int) -> ResponseReturnValue:
    topics.remove(db(), topic_id)
    flash("The topic and its webhooks are removed.")
    return redirect(url_for(".index"), 303)


def _from_form(topic_id: int) -> Topic:
    sport = request.form.get("sport")
    return Topic(
        id=topic_id,
        name=request.form.get("name", "").strip()[:100],
        sport=forms.sport_id(sport),
        names=forms.phrases("names"),
        exclusions=forms.phrases("exclusions"),
        sources=[source.id for source in sources.every(db()) if str(source.id) in request.form.getlist("sources")],
    )


def _preview(topic: Topic) -> list[Article]:
    if not (topic.names or topic.sport or topic.sources):
        return []
    ids = topics.matching(db(), topic, PREVIEW_AMONG if topic.names else 20 * PREVIEW_AMONG)
    return browsing.newest(db(), Filter(ids=ids, topic=replace(topic, id=0)), PREVIEW_SIZE)
