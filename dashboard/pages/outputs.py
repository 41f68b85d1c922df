"""The ways out: feeds, the API's token, and webhooks."""

from typing import Any, get_args
from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import access, feeds, forms
from dashboard.context import classes, db, or_404, services
from store import state, topics, webhooks
from store.browsing import ALL_SPORTS
from store.errors import StoreError

blueprint = Blueprint("outputs", __name__)


@blueprint.get("/feeds")
def index() -> str:
    names = {ALL_SPORTS: "All sport"} | {sport.id: sport.name for sport in classes().values()}
    names |= {f"topics/{topic.id}": topic.name for topic in topics.every(db())}
    return render_template(
        "feeds.html",
        feeds=[(title, feeds.links(name)) for name, title in names.items()],
        token=access.is_protected() and access.key_for("api"),
    )


@blueprint.post("/keys")
def replace_keys() -> ResponseReturnValue:
    state.secret(db(), "key_secret", replace=True)
    flash("The token and every feed's key are new. The old ones no longer work.")
    return redirect(url_for(".index"), 303)


@blueprint.get("/webhooks")
def list_webhooks() -> str:
    return render_template(
        "webhooks.html",
        hooks=[
            (hook, urlsplit(hook.url).hostname, len(webhooks.waiting(db(), hook.id))) for hook in webhooks.every(db())
        ],
        topics={topic.id: topic.name for topic in topics.every(db())},
    )


@blueprint.post("/webhooks")
def add_webhook() -> ResponseReturnValue:
    form: Any = request.form.get("format")
    kind, _, which = request.form.get("follow", "").partition(":")
    if form not in get_args(webhooks.Format):
        raise StoreError("Choose Slack, Discord or signed JSON as the format.")
    webhooks.add(
        db(),
        services().web_address(request.form.get("url", "")),
        form,
        sport=forms.sport_id(which) if kind == "sport" else None,
        topic=or_404(next((t.id for t in topics.every(db()) if str(t.id) == which), None)) if kind == "topic" else None,
        alerts=kind == "alerts",
    )
    flash("The webhook is set up. Send a test to see it work.")
    return redirect(url_for(".list_webhooks"), 303)


@blueprint.post("/webhooks/<int:hook_id>")
def change_webhook(hook_id: int) -> ResponseReturnValue:
    hook = or_404(webhooks.get(db(), hook_id))
    if request.form.get("action") == "remove":
        webhooks.remove(db(), hook_id)
    elif services().send_test(db(), hook):
        flash("The test was delivered.")
    else:
        flash("The test was not delivered; the reason is below.", "error")
    return redirect(url_for(".list_webhooks"), 303)
