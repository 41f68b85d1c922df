"""Managing sources and sports."""

import time
from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.context import db, or_404, services
from store import health, labels, sources, sports

PAGE_SIZE = 200

blueprint = Blueprint("sources", __name__)


@blueprint.get("/sources")
def index() -> str:
    now, every, start = time.time(), sources.every(db()), max(request.args.get("start", 0, type=int), 0)
    troubled_first = sorted(every, key=lambda source: not health.trouble(source, now))
    return render_template(
        "sources.html",
        rows=[(source, *health.condition(source, now)) for source in troubled_first[start : start + PAGE_SIZE]],
        next_start=start + PAGE_SIZE if every[start + PAGE_SIZE :] else None,
        offline=health.nothing_reachable(every),
        now=now,
    )


@blueprint.post("/sources")
def add() -> ResponseReturnValue:
    sport = {"sport": request.form["sport"]} if request.form.get("sport") else {}
    is_known = sources.with_url(db(), services().web_address(request.form.get("url", "")))
    source = services().add_source(db(), request.form.get("url", ""), **sport)
    flash(f"{source.url} is a source already." if is_known else f"Added {source.url}. Its health will show below.")
    return redirect(url_for(".index"), 303)


@blueprint.route("/sources/<int:source_id>", methods=["GET", "POST"])
def edit(source_id: int) -> ResponseReturnValue:
    source = or_404(sources.get(db(), source_id))
    if request.method != "POST":
        return render_template("source_form.html", source=source, sports=sports.every(db()))
    action = request.form.get("action")
    if action == "remove":
        sources.remove(db(), source_id)
        flash(f"Removed {source.url}. Its articles stay.")
    elif action in ("pause", "resume"):
        sources.edit(db(), source_id, paused=action == "pause")
    else:
        services().edit_source(db(), source_id, **_choices())
        flash("Saved.")
    return redirect(url_for(".index"), 303)


@blueprint.route("/sources.opml", methods=["GET", "POST"])
def opml() -> ResponseReturnValue:
    if request.method != "POST":
        return Response(
            services().export_opml(db()), mimetype="text/x-opml", headers={"Content-Disposition": "attachment"}
        )
    flash(services().import_opml(db(), request.files["file"].read()))
    return redirect(url_for(".index"), 303)


@blueprint.get("/sports")
def list_sports() -> str:
    return render_template(
        "sports.html", counts=labels.counts(db()), minor=[s for s in sports.every(db()) if s.under and not s.renamed_to]
    )


@blueprint.post("/sports")
def change_sport() -> ResponseReturnValue:
    sport, action = request.form.get("sport", ""), request.form.get("action")
    if action == "merge":
        name, target = sports.find(db(), sport).name, sports.merge(db(), sport, request.form.get("into", ""))
        flash(f"{name} now counts as {target.name}. Adding it again undoes that.")
    elif action == "save":
        with db().writing():
            found = sports.find_class(db(), sport)
            sports.set_words(db(), found.id, forms.phrases("words"))
            if (name := request.form.get("name", "").strip()) != found.name:
                sports.rename(db(), sport, name)
        flash("Saved.")
    else:
        flash(f"{sports.add(db(), sport, words=forms.phrases('words')).name} is a sport of its own.")
    return redirect(url_for(".list_sports"), 303)


def _choices() -> dict[str, Any]:
    form = request.form
    return {
        "title": form.get("title", "").strip(),
        "sport": form.get("sport"),
        "publisher": form.get("publisher", "").strip() or None,
        "include": forms.phrases("include", "\n"),
        "exclude": forms.phrases("exclude", "\n"),
        "means": {word: form[word] for word in labels.DOUBTFUL_SECTIONS if form.get(word)},
    }
