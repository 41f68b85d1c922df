"""JSON Lines, and JSON: a list of articles, an object that holds such a list, or single articles."""

import json
from collections.abc import Iterator
from typing import IO, Any

from sportsdesk.reading.rows import MAX_ROW_CHARACTERS, Columns, Row

_LIST_NAMES = ("authors", "tags", "keywords")


def read_lines(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Row]:
    checked = False
    for number, line in enumerate(lines, 1):
        where = f"{name}, line {number}"
        if len(line) > MAX_ROW_CHARACTERS:
            yield Row(where, fault=f"it is longer than the limit of {MAX_ROW_CHARACTERS:,} characters")
        elif line := line.strip("\ufeff\x1e \t\r\n"):
            try:
                record = json.loads(line, strict=False)
            except (ValueError, RecursionError) as error:
                yield Row(where, fault=f"it is not valid JSON ({getattr(error, 'msg', 'nested too deeply')})")
                continue
            if not checked and isinstance(record, dict):
                columns.require_chosen(record, name)
            checked = True
            yield columns.row(where, record)


def read_document(text: IO[str], name: str, columns: Columns) -> Iterator[Row]:
    import ijson

    def items(prefix: str) -> Iterator[Any]:
        text.seek(0)
        yield from ijson.items(_AsBytes(text), prefix, multiple_values=True, use_float=True)

    number = 0
    try:
        for number, record in enumerate(items(_where_articles_are(ijson.parse(_AsBytes(text)))), 1):
            if number == 1 and isinstance(record, dict):
                columns.require_chosen(record, name)
            yield columns.row(f"{name}, item {number}", record)
    except ijson.JSONError as error:
        cause = str(error).splitlines()[0]
        yield Row(f"{name}, item {number + 1}", fault=f"the JSON breaks off here, and the rest is unread ({cause})")


def _where_articles_are(events: Iterator[tuple[str, str, Any]]) -> str:
    """The path of the first list of objects, unless the outermost object has a text of its own."""
    for path, event, _ in events:
        if event == "start_map" and path.endswith("item") and not any(name in path for name in _LIST_NAMES):
            return path
        if (path, event) == ("", "start_array"):
            return "item"
        if (event == "string" and path.lower() in ("text", "body", "content")) or (path, event) == ("", "end_map"):
            break
    return ""


class _AsBytes:
    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).lstrip("\ufeff").encode()
