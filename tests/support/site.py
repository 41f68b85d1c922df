"""A web server that says what a test tells it to, and can stall, redirect and lie."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import format_datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NOW = datetime.now(UTC).replace(microsecond=0)


@dataclass
class Reply:
    body: object = b""  # text, bytes, or an iterator of bytes to send without a length
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    path: str
    at: float
    headers: Message
    body: bytes


class Site(dict):
    """Maps a path to a text, a Reply, or a function of the visit that returns either."""

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__()
        self.visits = []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def visited(self, part=""):
        return [visit.path for visit in self.visits if part in visit.path]

    def publish(self, path, story, hours_ago=1.0, **item):
        """Serve a story's page, and return its item for a feed or a sitemap."""
        when = NOW - timedelta(hours=hours_ago)
        self[path] = page(story["title"], story["text"], when)
        return {"link": self.url + path, "title": story["title"], "date": when} | item


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_):
        """Clients hang up and are killed on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        site = self.server.site
        visit = Visit(self.path, time.time(), self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        site.visits.append(visit)
        reply = site.get(self.path, site.get("*", Reply(status=404)))
        reply = reply(visit) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        self.send_response(reply.status)
        framing = {"Content-Length": len(body)} if whole else {"Connection": "close"}
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for part in [body] if whole else body:
                self.wfile.write(part)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def page(title, text, published=None, head=""):
    when = f'<meta property="article:published_time" content="{published.isoformat()}">' if published else ""
    paragraphs = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
    return f"""<!doctype html><html lang="en"><head><title>{escape(title)} | The Paper</title>{when}{head}</head><body>
        <nav><a href="/">Home</a> <a href="/about">About</a></nav>
        <article><h1>{escape(title)}</h1>{paragraphs}</article><footer>All rights reserved.</footer></body></html>"""


def rss(items):
    def item(link, title="", date=None, **more):
        when = format_datetime(date) if isinstance(date, datetime) else date
        fields = {"title": title, "link": link, "pubDate": when} | more
        return "".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields.items() if value)

    listed = "".join(f"<item>{item(**each)}</item>" for each in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>A feed</title>{listed}</channel></rss>'


def sitemap(items, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")

    def entry(link, date=None, **_):
        return f"<{inner}><loc>{escape(link)}</loc>{f'<lastmod>{date.isoformat()}</lastmod>' if date else ''}</{inner}>"

    listed = "".join(entry(**each) for each in items)
    return f'<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</{outer}>'


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def trickle(_visit=None):
    def drops():
        for _ in range(300):
            time.sleep(0.2)
            yield b"<p>more</p>"

    return Reply(drops())
