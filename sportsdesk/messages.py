"""What a webhook is sent. Crawled text stays text: it cannot mention anyone, or become a link or formatting."""

import hashlib
import hmac
import html
import json
import re
import time
from typing import Any
from urllib.parse import quote

from store.records import Article
from store.webhooks import Webhook

DIGEST_LINES = 20
_DISCORD_LIMIT = 1900


def request(
    hook: Webhook, event: str, text: str, stories: list[Article], delivery: str
) -> tuple[bytes, dict[str, str]]:
    """The body and its headers. `delivery` stays the same when a message is tried again."""
    headers = {"Content-Type": "application/json"}
    if hook.format != "json":
        return json.dumps((_slack if hook.format == "slack" else _discord)(text, stories)).encode(), headers
    body = json.dumps({"event": event, "text": text, "articles": [story.exported(story.excerpt) for story in stories]})
    sent = str(int(time.time()))
    signature = hmac.new(hook.secret.encode(), f"{sent}.{body}".encode(), hashlib.sha256).hexdigest()
    signed = {"Delivery": delivery, "Timestamp": sent, "Signature": f"sha256={signature}"}
    return body.encode(), headers | {f"X-Sportsdesk-{name}": value for name, value in signed.items()}


def _slack(text: str, stories: list[Article]) -> dict[str, Any]:
    def escaped(words: str) -> str:
        return html.escape(words, quote=False)

    lines = [f"<{escaped(_link(story))}|{escaped(_headline(story))}>" for story in stories[:DIGEST_LINES]]
    return {"text": _joined(escaped(text), lines, len(stories)), "unfurl_links": False}


def _discord(text: str, stories: list[Article]) -> dict[str, Any]:
    def escaped(words: str) -> str:
        return re.sub(r"([\\*_~`|\[\]()<>#@:-])", r"\\\1", words)

    lines: list[str] = []
    for story in stories[:DIGEST_LINES]:
        line = f"{escaped(_headline(story))} <{_link(story)}>"
        if len(text) + sum(map(len, lines)) + len(line) < _DISCORD_LIMIT - 50:
            lines.append(line)
    return {"content": _joined(escaped(text)[:_DISCORD_LIMIT], lines, len(stories)), "allowed_mentions": {"parse": []}}


def _headline(story: Article) -> str:
    return (story.title or story.excerpt)[:200]


def _link(story: Article) -> str:
    return quote(story.url or "", safe="%/:?=&+,;@~")


def _joined(text: str, lines: list[str], total: int) -> str:
    rest = f"and {total - len(lines)} more" if total > len(lines) else ""
    return "\n".join(filter(None, (text, *lines, rest)))
