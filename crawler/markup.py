"""HTML to a tree, and scraps of HTML to plain text."""

import re

import turbohtml
from w3lib.encoding import http_content_type_encoding, read_bom

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff]")


def parse(content: bytes, content_type: str = "") -> turbohtml.Document:
    declared = None if read_bom(content)[0] else http_content_type_encoding(content_type)  # as browsers rank them
    return turbohtml.parse(content.decode(declared, "replace") if declared else content, positions=False)


def line(text: object) -> str:
    """One line of printable text; anything that is not text gives an empty one."""
    return " ".join(_CONTROL.sub("", text).split()) if isinstance(text, str) else ""


def paragraphs(text: str) -> str:
    return "\n\n".join(filter(None, map(line, text.splitlines())))


def text_of(html: str) -> str:
    if "<" not in html and "&" not in html:
        return line(html)
    return paragraphs(turbohtml.parse(html).remove("script, style, figcaption").to_text(turbohtml.PlainText(bullet="")))


def attribute(element: turbohtml.Element, name: str) -> str:
    return element.attr(name) or ""
