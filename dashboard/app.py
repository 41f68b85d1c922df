"""Put the dashboard together."""

import logging
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, flash, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_openapi3.models.info import Info
from flask_openapi3.openapi import OpenAPI
from flask_wtf import CSRFProtect
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import BadRequest, HTTPException, InternalServerError, MethodNotAllowed, ServiceUnavailable
from werkzeug.routing import IntegerConverter

from dashboard import access, api, context, feeds, formatting, monitoring, schemas
from dashboard.pages import activity, labelling, models, outputs, reading, sources, topics
from dashboard.services import Services
from dashboard.settings import DashboardSettings
from store import state
from store.database import Database

log = logging.getLogger(__name__)


class RowId(IntegerConverter):
    regex = r"[0-9]{1,15}"  # a longer number would overflow SQLite's integers


def create_app(database: Path, settings: DashboardSettings, services: Services) -> Flask:
    access.require_password_if_exposed(settings)
    app = OpenAPI(
        __name__,
        info=Info(title="Sportsdesk", version="1"),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_status=400,
        validation_error_model=schemas.Problem,
        validation_error_callback=api.refuse_invalid,
        doc_ui=False,
    )
    with closing(Database(database)) as db:
        secret = state.secret(db, "secret")
        state.secret(db, "key_secret")
    public = urlsplit(settings.public_url)
    app.config.update(
        SECRET_KEY=secret + settings.password,  # so a new password signs everyone out
        SESSION_COOKIE_NAME=f"sportsdesk-{settings.port}",  # browsers share cookies between a host's ports
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public.scheme == "https",
        SESSION_COOKIE_PATH=public.path.rstrip("/") or "/",
        WTF_CSRF_TIME_LIMIT=None,
        WTF_CSRF_SSL_STRICT=False,
        MAX_FORM_MEMORY_SIZE=4 * 2**20,
    )
    app.extensions["site"] = context.Site(database, settings, services)
    app.extensions["login_limiter"] = MovingWindowRateLimiter(MemoryStorage())
    app.url_map.converters["int"] = RowId
    for module in (access, reading, labelling, topics, models, sources, activity, outputs, feeds, monitoring):
        app.register_blueprint(module.blueprint)
    app.register_api(api.blueprint)
    app.add_url_rule(
        "/api/openapi.json", "openapi", lambda: app.api_doc | {"servers": [{"url": request.script_root or "/"}]}
    )
    CSRFProtect(app).exempt(api.blueprint)  # which has no cookie to abuse, and is behind the cross-site check too
    app.teardown_appcontext(context.close_db)
    app.register_error_handler(Exception, _show_error)
    formatting.install(app)
    _mount(app, public.path.rstrip("/"))
    return app


def _mount(app: Flask, prefix: str) -> None:
    """Serve under a path prefix, whether or not the proxy strips it."""
    inner, first_segments = app.wsgi_app, {rule.rule.split("/")[1] for rule in app.url_map.iter_rules()}

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        before, _, rest = f"{environ['PATH_INFO']}/".partition(f"{prefix}/")
        if not before and rest.partition("/")[0] in first_segments:
            environ["PATH_INFO"] = f"/{rest[:-1]}"
        return inner(environ | {"SCRIPT_NAME": prefix}, start_response)

    if prefix:
        app.wsgi_app = mounted  # type: ignore[method-assign]


def _show_error(error: Exception) -> ResponseReturnValue:
    is_api, sentence = request.path.startswith("/api/"), context.services().explain(error)
    if isinstance(error, HTTPException):
        shown = error
    elif getattr(error, "sqlite_errorname", "") == "SQLITE_INTERRUPT":
        shown = ServiceUnavailable(f"That took more than {context.READ_SECONDS} seconds; ask for something narrower.")
    elif sentence and isinstance(error, sqlite3.Error | OSError):
        shown = ServiceUnavailable(sentence)
    elif sentence and request.method == "POST" and not is_api:
        flash(sentence, "error")
        return redirect(access.own_path(request.form.get("back")), 303)
    elif sentence:
        shown = BadRequest(sentence)
    else:
        log.error("%s %s failed", request.method, request.path, exc_info=error)
        shown = InternalServerError("Something went wrong; the log has the details.")
    headers = {"Allow": ", ".join(shown.valid_methods or ())} if isinstance(shown, MethodNotAllowed) else {}
    page = jsonify(error=shown.description) if is_api else render_template("error.html", error=shown)
    return page, shown.code or 500, headers
