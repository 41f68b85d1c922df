"""Who may ask for what: the Host header, cross-site changes, the login, the API's token and the feeds' keys."""

import hashlib
import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from limits import parse
from limits.strategies import RateLimiter
from werkzeug import Response

from dashboard.context import db, site
from dashboard.settings import DashboardSettings
from store import state

FAILURES_EACH = parse("5/minute")
FAILURES_IN_ALL = parse("60/minute")  # a client that can reach the port itself can claim any address
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")
_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)

blueprint = Blueprint("access", __name__)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_password_if_exposed(settings: DashboardSettings) -> None:
    if not settings.password and (settings.public_url or not is_loopback(settings.host)):
        where = f"at {settings.public_url}" if settings.public_url else f"on {settings.host}"
        raise PermissionError(f"Others could reach the dashboard {where}; set a password under [dashboard] first.")


def key_for(purpose: str) -> str:
    """Keys follow from one secret, so none is stored, and replacing the secret replaces them all."""
    return hmac.new(state.get(db(), "key_secret").encode(), purpose.encode(), hashlib.sha256).hexdigest()[:32]


def is_protected() -> bool:
    return bool(site().settings.password)


def matches(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


@blueprint.before_app_request
def guard() -> ResponseReturnValue | None:
    _check_route_taken()
    if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site():
        abort(403, "That change was asked for by another site, so it was refused.")
    is_open = request.endpoint in ("static", "access.login", "monitoring.healthz") or request.blueprint == "feeds"
    if not is_protected() or is_open:
        return None
    if session.get("signed_in") and request.method == "GET":
        return None
    if request.path.startswith(("/api/", "/metrics")):
        if not matches(request.headers.get("Authorization", ""), f"Bearer {key_for('api')}"):
            abort(401, "Send the header `Authorization: Bearer TOKEN`, with the token from the Feeds and API page.")
        return None
    return None if session.get("signed_in") else redirect(url_for("access.login", next=request.full_path.rstrip("?")))


@blueprint.after_app_request
def add_safety_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY + " https:" * site().settings.show_images)
    response.headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"})
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if not is_protected():
        return redirect(url_for("reading.front"))
    if request.method != "POST":
        return render_template("login.html")
    limiter: RateLimiter = current_app.extensions["login_limiter"]
    client = request.access_route[-1] if site().settings.public_url else request.remote_addr or ""
    if not (limiter.test(FAILURES_EACH, client) and limiter.test(FAILURES_IN_ALL)):
        return render_template("login.html", error="Too many attempts. Wait a minute and try again."), 429
    if not matches(request.form.get("password", ""), site().settings.password):
        limiter.hit(FAILURES_EACH, client)
        limiter.hit(FAILURES_IN_ALL)
        return render_template("login.html", error="That is not the password."), 401
    session.clear()
    session.permanent = session["signed_in"] = True
    return redirect(own_path(request.args.get("next")), 303)


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("access.login"), 303)


def own_path(path: str | None) -> str:
    """A place to return to, which can only be on this site."""
    is_own = path and path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
    return request.script_root + (path if path and is_own else "/")


def _check_route_taken() -> None:
    """Another name for this address is DNS rebinding, and an unannounced proxy would pass strangers off as local."""
    settings = site().settings
    if not settings.public_url and any(header in request.headers for header in _PROXY_HEADERS):
        abort(403, "This request came through a proxy. Set public_url and a password under [dashboard] to allow that.")
    name = urlsplit(f"//{request.host}").hostname or ""
    if is_loopback(settings.host) and not is_loopback(name) and name != urlsplit(settings.public_url).hostname:
        abort(400, "This dashboard does not answer to that host name.")


def _is_cross_site() -> bool:
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return True
    own = (request.host, urlsplit(site().settings.public_url).netloc or request.host)
    return "Origin" in request.headers and request.headers["Origin"].partition("://")[2] not in own
